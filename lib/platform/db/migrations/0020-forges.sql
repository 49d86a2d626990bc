create table forges (
  id text primary key,
  kind text not null,
  url text not null,
  sealed_token text not null,
  paused_until timestamptz(3),
  created_at timestamptz(3) not null default now()
);

create unique index forges_url on forges (lower(url));

create table forge_publications (
  subject text primary key,
  repository text not null,
  pull_request integer,
  commit text not null,
  state text not null,
  description text not null,
  url text not null,
  comment text,
  wanted_at timestamptz(3) not null default now(),
  version integer not null default 1,
  due_at timestamptz(3),
  attempts integer not null default 0,
  forge_id text,
  address text,
  posted_comment text,
  published text,
  published_version integer,
  problem text,
  failed_at timestamptz(3)
);

create index forge_publications_due on forge_publications (due_at) where due_at is not null;
create index forge_publications_commit on forge_publications (commit);

create table forge_statuses (
  id text primary key,
  subject text not null,
  address text not null,
  pull_request integer,
  commit text not null,
  url text not null,
  state text,
  digest text,
  posts integer not null default 0,
  repeats_left integer not null default 0,
  repeat_at timestamptz(3)
);

create index forge_statuses_subject on forge_statuses (subject);
