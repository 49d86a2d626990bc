create table backend_locks (
  app_id text primary key,
  lock_id text not null,
  owner text not null
);

create table refused_writes (
  id text primary key,
  app_id text not null,
  source_id text not null,
  key text not null,
  name text not null,
  workspace text not null,
  object_key text not null,
  size bigint not null,
  actor_name text not null,
  reason text not null,
  summary text not null,
  at timestamptz(3) not null default now(),
  dismissed_at timestamptz(3)
);
