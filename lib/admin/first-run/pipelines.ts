/** The recipes of docs/guides/ci.md, which a test keeps equal to these. */

const GITHUB = `name: terraform
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: terraform-\${{ github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}
jobs:
  terraform:
    runs-on: self-hosted
    env:
      STATEHOUSE_URL: \${{ vars.STATEHOUSE_URL }}
    steps:
      - uses: actions/checkout@v4
      - name: Plan
        run: |
          for stack in stacks/*/; do
            terraform -chdir="$stack" init -input=false
            terraform -chdir="$stack" plan -input=false -out=tfplan
          done
      - name: Get the client
        run: |
          curl -fsSO "$STATEHOUSE_URL/api/client/statehouse.mjs"
          curl -fsS "$STATEHOUSE_URL/api/client/statehouse.mjs.sha256" | sha256sum -c
      - run: node statehouse.mjs plan submit stacks
        env:
          STATEHOUSE_TOKEN: \${{ secrets.STATEHOUSE_TOKEN }}
      - if: github.event_name == 'push'
        run: exec node statehouse.mjs plan apply stacks
        env:
          STATEHOUSE_TOKEN: \${{ secrets.STATEHOUSE_TOKEN }}
`;

const GITLAB = `.submit:
  before_script:
    - curl -fsSO "$STATEHOUSE_URL/api/client/statehouse.mjs"
    - curl -fsS "$STATEHOUSE_URL/api/client/statehouse.mjs.sha256" | sha256sum -c
    - |
      for stack in stacks/*/; do
        terraform -chdir="$stack" init -input=false
        terraform -chdir="$stack" plan -input=false -out=tfplan
      done
review:
  extends: .submit
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - node statehouse.mjs plan submit stacks
apply:
  extends: .submit
  resource_group: terraform
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
  script:
    - node statehouse.mjs plan submit stacks
    - node statehouse.mjs plan apply stacks
`;

const AZURE = `trigger: [main]
pr: [main]
pool: terraform
steps:
  - checkout: self
    fetchDepth: 2
  - bash: |
      set -e
      curl -fsSO "$STATEHOUSE_URL/api/client/statehouse.mjs"
      curl -fsS "$STATEHOUSE_URL/api/client/statehouse.mjs.sha256" | sha256sum -c
      for stack in stacks/*/; do
        terraform -chdir="$stack" init -input=false
        terraform -chdir="$stack" plan -input=false -out=tfplan
      done
  - bash: node statehouse.mjs plan submit stacks
    env:
      STATEHOUSE_TOKEN: $(STATEHOUSE_TOKEN)
  - bash: exec node statehouse.mjs plan apply stacks
    condition: and(succeeded(), eq(variables['Build.SourceBranch'], 'refs/heads/main'))
    env:
      STATEHOUSE_TOKEN: $(STATEHOUSE_TOKEN)
`;

export const pipelines = [
  { service: "GitHub Actions", file: ".github/workflows/terraform.yml", text: GITHUB },
  { service: "GitLab CI", file: ".gitlab-ci.yml", text: GITLAB },
  { service: "Azure Pipelines", file: "azure-pipelines.yml", text: AZURE },
] as const;
