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
  due_at timestamptz(3)
);
