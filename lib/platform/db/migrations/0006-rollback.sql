create table rollbacks (
  id text primary key,
  app_id text not null,
  app text not null,
  to_version_id text not null,
  to_label text not null,
  expected_head text,
  reason text not null,
  accepted text not null,
  requester_id text not null,
  requester text not null,
  confirmer text,
  idempotency_key text,
  status text not null,
  lock_id text not null,
  serial bigint,
  content_digest text,
  unlocked_digest text,
  version_id text,
  problem text,
  unsettled boolean not null default false,
  watch_until timestamptz(3),
  created_at timestamptz(3) not null default now(),
  unique (app_id, requester_id, idempotency_key)
);

create index rollbacks_open on rollbacks (app_id) where status = 'awaiting' or unsettled or watch_until is not null;
