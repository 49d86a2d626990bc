/** Attributes that hold a secret although their names do not say so. Old releases and data sources leave them unmarked. */
import type { Identity } from "@/lib/core/terraform/model";
import { type Guide, PathTree, type Verdict } from "./guides";
import { namingOf } from "./names";

/** Dotted paths without list positions. `*` is each key of a map. */
const SECRET_ATTRIBUTES: Record<string, string> = {
  random_password: "result",
  random_bytes: "base64 hex",
  local_sensitive_file: "content content_base64",
  local_file: "sensitive_content",
  tfe_outputs: "values.*",
  tfe_variable: "value",
  sops_file: "data.* raw",
  sops_external: "data.* raw",
  aws_ssm_parameter: "value",
  aws_ssm_parameters_by_path: "values",
  aws_secretsmanager_secret_version: "secret_string secret_binary",
  aws_iam_access_key: "secret ses_smtp_password_v4",
  aws_kms_ciphertext: "plaintext",
  aws_kms_secrets: "plaintext.*",
  aws_api_gateway_api_key: "value",
  aws_appsync_api_key: "key",
  aws_vpn_connection: "customer_gateway_configuration",
  aws_cloudwatch_event_connection: "auth_parameters.api_key.value",
  azurerm_key_vault_secret: "value",
  azurerm_key_vault_certificate: "certificate.contents",
  azurerm_container_app: "secret.value",
  azurerm_api_management_named_value: "value",
  azurerm_virtual_machine_extension: "protected_settings",
  azurerm_virtual_machine_scale_set_extension: "protected_settings",
  azurerm_linux_virtual_machine_scale_set: "extension.protected_settings",
  azurerm_windows_virtual_machine_scale_set: "extension.protected_settings",
  azurerm_container_group: "container.secure_environment_variables.* container.volume.secret.*",
  azurerm_container_app_job: "secret.value",
  azuread_application_password: "value",
  azuread_service_principal_password: "value",
  google_kms_secret: "plaintext",
  google_kms_secret_ciphertext: "plaintext",
  google_apikeys_key: "key_string",
  kubernetes_secret: "data.* binary_data.*",
  kubernetes_secret_v1: "data.* binary_data.*",
  kubernetes_secret_v1_data: "data.*",
  helm_release: "set_sensitive.value",
  helm_template: "set_sensitive.value",
  vault_generic_secret: "data.* data_json",
  vault_generic_endpoint: "data_json",
  vault_kv_secret: "data.* data_json",
  vault_kv_secret_v2: "data.* data_json",
  vault_approle_auth_backend_role_secret_id: "secret_id",
  vault_transit_decrypt: "plaintext",
  vault_transit_encrypt: "plaintext",
  github_actions_secret: "plaintext_value",
  github_actions_environment_secret: "plaintext_value",
  github_actions_organization_secret: "plaintext_value",
  github_dependabot_secret: "plaintext_value",
  github_codespaces_secret: "plaintext_value",
  gitlab_project_variable: "value",
  gitlab_group_variable: "value",
  cloudflare_api_token: "value",
  datadog_api_key: "key",
  datadog_application_key: "key",
  docker_secret: "data",
  heroku_app: "sensitive_config_vars.* all_config_vars.*",
};

/** Attributes with telling names that hold only the name of a secret. */
const NAMES_OF_SECRETS: Record<string, string> = {
  google_cloud_run_v2_service: "template.volumes.secret.secret",
  google_cloud_run_v2_job: "template.template.volumes.secret.secret",
};

/** Secret when the resource's own name is telling, as in `random_id.api_token`. */
const GENERATED: Record<string, string> = {
  random_string: "result id",
  random_id: "id hex dec b64 b64_std b64_url",
  random_uuid: "result id",
};

function skippingPositions(tree: PathTree): Guide {
  const children = new Map([...tree.children].map(([key, child]) => [key, skippingPositions(child)]));
  const any = children.get("*");
  const guide: Guide = {
    verdict: tree.verdict,
    step: (key) => any ?? (typeof key === "number" ? guide : children.get(key)),
  };
  return guide;
}

function compile(table: Record<string, string>, verdict: Verdict = "type"): Map<string, Guide> {
  const guides = new Map<string, Guide>();
  for (const [type, paths] of Object.entries(table)) {
    const tree = new PathTree();
    for (const path of paths.split(" ")) tree.add(path.split("."), verdict);
    guides.set(type, skippingPositions(tree));
  }
  return guides;
}

const byType = new Map([...compile(SECRET_ATTRIBUTES), ...compile(NAMES_OF_SECRETS, "exempt")]);
const generated = compile(GENERATED);

/** For an object with `kind: "Secret"`, wherever it sits. */
export const manifestGuides = [...compile({ manifest: "data.* stringData.*" }).values()];

/** Helm repeats a release's values, merged and as JSON, without their marks. */
export const helmEchoGuides = [...compile({ helm_release: "metadata.values" }, "copy").values()];

export function typeGuide({ type, name }: Pick<Identity, "type" | "name">): Guide | undefined {
  const guide = generated.get(type);
  if (!guide) return byType.get(type);
  const naming = namingOf(name);
  return naming === "secret" || naming === "password" ? guide : undefined;
}
