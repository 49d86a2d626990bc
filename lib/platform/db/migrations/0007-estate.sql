create table estate_apps (
  app_id text primary key,
  stamp text not null,
  state_id text,
  scrubs_done integer not null,
  inventory text not null,
  signs text not null
);

create table estate_resources (
  app_id text not null,
  id text not null,
  app_key text collate "C" not null,
  body_hash text not null,
  address text collate "C" not null,
  deposed text not null,
  module text not null,
  mode text not null,
  type text not null,
  provider text not null,
  tainted boolean not null,
  object text collate "C",
  text text not null,
  primary key (app_id, id)
);
create index estate_resources_order on estate_resources (app_key, app_id);
create index estate_resources_object on estate_resources (object, app_id) where object is not null;
create index estate_resources_remote on estate_resources (app_id) where type = 'terraform_remote_state';

-- A limited role may be unable to create the extension. Search then scans, and gives the same answers.
do $$
begin
  create extension if not exists pg_trgm;
  create index estate_resources_text on estate_resources using gin (text gin_trgm_ops) with (fastupdate = on, gin_pending_list_limit = 1024);
exception when others then
  raise notice 'Search has no trigram index: %', sqlerrm;
end $$;

create index version_changes_origin on version_changes (app_id, md5(previous_address)) where previous_address is not null;

create table anomaly_dismissals (
  id text primary key,
  actor_name text not null,
  at timestamptz(3) not null default now()
);
