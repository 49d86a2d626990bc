create table plans (
  id text primary key,
  app_id text not null,
  title text not null,
  description text not null,
  author text not null,
  authors text[] not null,
  ref text,
  commit text,
  pull_request text,
  ci_url text,
  revision integer not null,
  apply_state text,
  closed_at timestamptz(3),
  created_at timestamptz(3) not null default now(),
  updated_at timestamptz(3) not null default now()
);
create index plans_recent on plans (updated_at desc, id desc);
create index plans_app on plans (app_id, updated_at desc);
create index plans_ref on plans (ref) where ref is not null;

create table plan_revisions (
  plan_id text not null references plans,
  revision integer not null,
  same_since integer not null,
  uploader text not null,
  commit text,
  ci_url text,
  file_sha256 text,
  base text not null,
  base_version_id text,
  base_serial numeric,
  base_lineage text,
  errored boolean not null,
  terraform_version text,
  counts text not null,
  change_count integer not null,
  finding_counts text not null,
  meaning text not null,
  signatures text not null,
  plan bytea not null,
  diff bytea not null,
  created_at timestamptz(3) not null default now(),
  primary key (plan_id, revision)
);
create index plan_revisions_file on plan_revisions (file_sha256) where file_sha256 is not null;

create table plan_events (
  id integer generated always as identity primary key,
  plan_id text not null references plans,
  revision integer not null,
  kind text not null,
  actor text,
  text text not null,
  href text,
  at timestamptz(3) not null default clock_timestamp()
);
create index plan_events_plan on plan_events (plan_id, id);

create table reviews (
  id integer generated always as identity primary key,
  plan_id text not null references plans,
  revision integer not null,
  user_id text not null,
  email text not null,
  name text not null,
  verdict text not null,
  body text not null,
  withdrawn boolean not null default false,
  spent_on integer,
  unused boolean not null default false,
  created_at timestamptz(3) not null default clock_timestamp()
);
create index reviews_plan on reviews (plan_id, id);

create table comments (
  id text primary key,
  seq integer generated always as identity,
  plan_id text not null references plans,
  thread_id text not null,
  revision integer not null,
  anchor text,
  body text not null,
  author_id text not null,
  author_name text not null,
  author_email text not null,
  earlier text not null default '[]',
  resolved_by text,
  created_at timestamptz(3) not null default clock_timestamp()
);
create index comments_plan on comments (plan_id, seq);

create table viewed_changes (
  plan_id text not null references plans,
  user_id text not null,
  signature text not null,
  primary key (plan_id, user_id, signature)
);

create table approval_rules (
  id text primary key,
  pattern text not null unique,
  approvals integer not null,
  high_finding_approvals integer not null,
  resolve_threads boolean not null,
  require_gate boolean not null,
  second_operator boolean not null
);
