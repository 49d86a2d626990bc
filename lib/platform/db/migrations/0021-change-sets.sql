create table change_sets (
  id text primary key,
  repository_key text not null,
  repository text,
  ref text not null,
  pull_request integer,
  commit text,
  complete boolean not null default false,
  failed_files integer not null default 0,
  begun_at timestamptz(3) not null default clock_timestamp(),
  head_commit text,
  merged boolean not null default false,
  merge_commit text,
  checked_at timestamptz(3),
  published_stamp text,
  closed_at timestamptz(3),
  succeeded_by text,
  created_at timestamptz(3) not null default now(),
  updated_at timestamptz(3) not null default clock_timestamp()
);
create index change_sets_current on change_sets (md5(repository_key), md5(ref)) where succeeded_by is null;
create index change_sets_repository on change_sets (md5(repository_key), pull_request);

alter table plans
  add column change_set_id text references change_sets,
  add column member boolean not null default false,
  add column closed_by_set boolean not null default false,
  add column unit_needs text[] not null default '{}',
  add column outdated_by text;
create index plans_change_set on plans (change_set_id) where change_set_id is not null;
create unique index plans_member on plans (change_set_id, app_id) where member;

alter table plan_revisions
  add column no_changes boolean not null default false,
  add column teardown boolean not null default false,
  add column output_changes text not null default '{"changed":[],"added":[]}',
  add column planned_at timestamptz(3);

-- Plans still under review that share a ref become a set. Their repository was never recorded.
insert into change_sets (id, repository_key, ref, commit, begun_at, created_at, updated_at)
select left(md5('change set ' || ref), 20), '', ref, (array_agg(commit order by updated_at desc))[1],
  min(created_at), min(created_at), max(updated_at)
from plans
where ref is not null and closed_at is null and apply_state is distinct from 'applied'
group by ref;
update plans set change_set_id = left(md5('change set ' || ref), 20), member = true
where id in (
  select distinct on (ref, app_id) id from plans
  where ref is not null and closed_at is null and apply_state is distinct from 'applied'
  order by ref, app_id, created_at desc
);

create table change_set_news (
  change_set_id text not null references change_sets,
  event text not null,
  plan_id text not null references plans,
  due_at timestamptz(3) not null,
  primary key (change_set_id, event, plan_id)
);

create table plan_reads (
  plan_id text not null references plans,
  upstream_id text not null,
  origin text not null,
  version_id text,
  outputs text,
  primary key (plan_id, upstream_id, origin)
);
create index plan_reads_upstream on plan_reads (upstream_id);

create table terragrunt_units (
  id text not null,
  workspace text not null,
  app_id text not null,
  needs text[] not null,
  primary key (id, workspace)
);
create index terragrunt_units_app on terragrunt_units (app_id);

create table added_dependencies (
  id text primary key,
  app_id text not null,
  upstream_id text not null,
  unique (app_id, upstream_id)
);
