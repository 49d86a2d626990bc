create table installation (name text primary key, value text not null);

create table leases (name text primary key, holder text not null, expires_at timestamptz(3) not null);

create table sources (
  id text primary key,
  passes_requested integer not null default 1,
  passes_done integer not null default 0,
  full_requested boolean not null default true,
  tried_at timestamptz(3),
  listed_at timestamptz(3),
  reconciled_at timestamptz(3),
  listed_entries integer,
  versioning text not null default 'unknown',
  problem text,
  warning text
);

create table apps (
  id text primary key,
  source_id text not null,
  key text not null,
  name text not null,
  workspace text not null,
  head_id text,
  state_id text,
  head_stamp text,
  listed_at timestamptz(3),
  work smallint not null default 0,
  retry_at timestamptz(3),
  problem text,
  mask_paths text not null default '[]',
  has_content boolean not null default false,
  scrubs_wanted integer not null default 0,
  scrubs_done integer not null default 0,
  updated_at timestamptz(3) not null default now()
);
create index apps_source on apps (source_id);
create index apps_work on apps (work) where work > 0;

create table ignored_objects (
  source_id text not null,
  key text not null,
  stamp text not null,
  primary key (source_id, key)
);

create table versions (
  id text primary key,
  app_id text not null references apps,
  position integer not null,
  storage_version_id text not null,
  etag text not null,
  size bigint not null,
  stored_at timestamptz(3) not null,
  status text not null,
  gone boolean not null default false,
  problem text,
  serial numeric,
  lineage text,
  terraform_version text,
  format text,
  encrypted boolean not null default false,
  resources integer,
  content_digest text,
  lock_version_id text,
  writer text,
  reread boolean not null default false,
  compared_to text,
  summary text,
  settled boolean not null default false
);
create index versions_order on versions (app_id, position);
create index versions_time on versions (stored_at);

create table version_contents (
  version_id text primary key references versions on delete cascade,
  manifest bytea not null,
  rules text not null,
  outputs text not null,
  checks text not null
);

create table instances (
  app_id text not null,
  id text not null,
  address text not null,
  deposed text,
  module text not null,
  mode text not null,
  type text not null,
  name text not null,
  provider text not null,
  tainted boolean not null,
  rules text not null,
  body text not null,
  primary key (app_id, id)
);

create table version_changes (
  version_id text not null references versions on delete cascade,
  app_id text not null,
  address text not null,
  deposed text,
  previous_address text,
  action text not null,
  before_id text,
  after_id text
);
create index version_changes_version on version_changes (version_id);
create index version_changes_address on version_changes (app_id, md5(address));

create table known_secrets (
  digest text not null,
  app_id text not null,
  rules text not null,
  spread boolean not null default false,
  primary key (digest, app_id)
);
create index known_secrets_unspread on known_secrets (app_id) where not spread;

create table readable_values (
  id bigint generated always as identity primary key,
  app_id text not null,
  digests bytea not null
);
create index readable_values_app on readable_values (app_id);

create table published_outputs (
  digest text not null,
  app_id text not null,
  name text not null,
  harmless_value text,
  primary key (digest, app_id, name)
);
create index published_outputs_app on published_outputs (app_id);

create table locks (
  source_id text not null,
  key text not null,
  kind text not null,
  stamp text not null,
  holder text not null,
  since timestamptz(3) not null,
  primary key (source_id, key, kind)
);

create table own_writes (
  app_id text not null,
  content_digest text not null,
  kind text not null,
  actor_id text not null,
  actor_name text not null,
  reason text,
  restored_version_id text,
  replaced_version_id text,
  at timestamptz(3) not null default now(),
  primary key (app_id, content_digest)
);
