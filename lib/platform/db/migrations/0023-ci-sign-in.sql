alter table tokens
  add column personal boolean not null default false,
  add column with_groups boolean not null default false;

create table trusted_repositories (
  id text primary key,
  service text not null,
  issuer text not null,
  repository_id text not null,
  name text not null,
  pattern text not null,
  scopes text not null,
  apply_ref text,
  created_by text not null,
  created_at timestamptz(3) not null default now(),
  last_used_at timestamptz(3),
  unique (issuer, repository_id)
);

alter table revision_authors add column vouched boolean not null default false;
alter table approval_rules add column vouched_author boolean not null default false;
