create table masking_rules (
  id text primary key,
  kind text not null,
  app_id text,
  type text,
  resource text not null,
  path text not null,
  created_by text not null,
  created_at timestamptz(3) not null default now()
);

create table provider_schemas (
  id text primary key,
  address text not null,
  compact text not null,
  type_names text[] not null,
  types integer not null,
  sensitive_paths integer not null,
  sets integer not null,
  uploaded_by text not null,
  uploaded_at timestamptz(3) not null default now()
);

create table declared_secrets (digest text primary key);

alter table plan_revisions add column resource_types text[];
