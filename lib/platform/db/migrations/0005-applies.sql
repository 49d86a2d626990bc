create table applies (
  id text primary key,
  plan_id text not null,
  revision integer not null,
  app_id text not null,
  base_version_id text,
  file_sha256 text not null,
  approvers text not null,
  actor text not null,
  credential_digest text not null unique,
  state text not null,
  exit_code integer,
  problem text,
  started_at timestamptz(3) not null default now(),
  heard_at timestamptz(3) not null default now(),
  ended_at timestamptz(3),
  bounded boolean not null default false,
  last_version_id text,
  judged boolean not null default false
);
create index applies_by_app on applies (app_id, started_at);
create index applies_by_plan on applies (plan_id);
create index applies_unjudged on applies (heard_at) where not judged;
create unique index applies_one_running on applies (app_id) where state = 'running';

create table version_reviews (
  version_id text primary key,
  app_id text not null,
  stored_at timestamptz(3) not null,
  outcome text not null,
  apply_id text,
  plan_id text,
  revision integer,
  plan_title text,
  plan_author text,
  approvers text not null default '[]',
  around_gate boolean not null default false,
  base_version_id text,
  differences text not null default '[]',
  difference_count integer not null default 0
);
create index version_reviews_by_app on version_reviews (app_id, stored_at);
create index version_reviews_by_plan on version_reviews (plan_id) where plan_id is not null;

create table watched_sources (
  source_id text primary key,
  since timestamptz(3) not null default now()
);

create table webhooks (
  id text primary key,
  name text not null,
  format text not null,
  host text not null,
  sealed_url text not null,
  sealed_secret text not null,
  events text not null,
  app_pattern text not null,
  enabled boolean not null default true,
  created_at timestamptz(3) not null default now()
);

create table webhook_deliveries (
  id text primary key,
  seq bigint generated always as identity,
  webhook_id text not null references webhooks on delete cascade,
  notice text not null,
  state text not null default 'queued',
  attempts integer not null default 0,
  due_at timestamptz(3) not null default now(),
  result text,
  created_at timestamptz(3) not null default now()
);
create index webhook_deliveries_due on webhook_deliveries (due_at) where state = 'queued';
create index webhook_deliveries_by_webhook on webhook_deliveries (webhook_id, seq);
