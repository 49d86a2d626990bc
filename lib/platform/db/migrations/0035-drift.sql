-- One row for each app, which each check overwrites.
create table drift_checks (
  app_id text primary key,
  checked_at timestamptz(3),
  drifted boolean not null default false,
  since timestamptz(3),
  severity text,
  outside integer not null default 0,
  unapplied integer,
  accepted integer not null default 0,
  problem text,
  problem_at timestamptz(3),
  due_at timestamptz(3),
  revision integer not null default 0,
  version_id text,
  complete_at timestamptz(3),
  days integer[] not null default '{}',
  every_hours integer,
  expected boolean not null default true,
  told_overdue boolean not null default false,
  refresh_proof text,
  submitted_by text,
  origin text,
  attributes text not null default '[]',
  counted text not null default '[]',
  aside text not null default '[]',
  verdicts text not null default '{}',
  resource_types text[] not null default '{}',
  plan bytea,
  outside_diff bytea,
  unapplied_diff bytea
);

create table drift_acceptances (
  app_id text not null,
  attribute_id text not null,
  reason text not null,
  until timestamptz(3) not null,
  accepted_by text not null,
  accepted_at timestamptz(3) not null default clock_timestamp(),
  primary key (app_id, attribute_id)
);

-- For news of an app that is about no plan.
alter table notifications add column app_id text, add column news text;
