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

-- Each filter has an index that ends in the order of the page.
create index audit_time on audit_entries (at, seq);
create index audit_actor on audit_entries (actor_id, at, seq);
create index audit_app on audit_entries (app_id, at, seq);
create index audit_kind on audit_entries (split_part(action, '.', 1), at, seq);
create index audit_action on audit_entries (action, at, seq);
create index audit_outcome on audit_entries (outcome, at, seq) where outcome <> 'ok';
create index audit_about on audit_entries (subject_href, at, seq) where subject_href like '/audit/people/%';

create function refuse_audit_change() returns trigger language plpgsql as $$
begin
  raise exception 'The audit log can only be added to: % is refused.', tg_op;
end
$$;

create trigger audit_append_only before update or delete or truncate on audit_entries
  for each statement execute function refuse_audit_change();

-- Otherwise `session_replication_role = replica` would skip it.
alter table audit_entries enable always trigger audit_append_only;
