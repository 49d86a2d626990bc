create table audit_entries (
  seq bigint primary key,
  at timestamptz(3) not null,
  actor_kind text not null,
  actor_id text not null,
  actor_name text not null,
  ip text,
  user_agent text,
  action text not null,
  outcome text not null,
  phrase text not null,
  app_id text,
  app_key text,
  app_name text,
  subject_label text,
  subject_href text,
  details text not null,
  hash text not null
);
