-- Someone has said that a state was deleted on purpose. It has no foreign key, so it outlives the index.
create table meant_deletions (
  app_id text not null,
  state_id text not null,
  marker_id text,
  reason text not null,
  actor_name text not null,
  at timestamptz(3) not null default now(),
  primary key (app_id, state_id)
);

-- An app's health and the plans that wait are each found without reading what is past.
create index plans_first on plans (app_id, created_at);
create index plans_unfinished on plans (updated_at desc, id desc) where closed_at is null and apply_state is null;
create index plans_unfinished_by_app on plans (app_id) where closed_at is null and apply_state is null;
create index version_reviews_approved on version_reviews (app_id, stored_at) where outcome in ('as-approved', 'unverified');
create index version_reviews_alarming on version_reviews (app_id, stored_at) where outcome in ('unreviewed', 'differs');
create index version_reviews_ungated on version_reviews (app_id, stored_at) where around_gate;
create index rollbacks_written on rollbacks (app_id) where version_id is not null;
create index notifications_stale on notifications (created_at) where kind = 'stale';

-- The code of the error, such as `lock-lost`. Null where an earlier release kept only its words.
alter table refused_writes add column cause text;
update refused_writes set cause = 'bad-md5' where reason like '%Content-MD5%';
create index refused_writes_waiting on refused_writes (app_id) where dismissed_at is null;
