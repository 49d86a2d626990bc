-- Why an unreviewed change was made. `change_id` is a version's id, or `removal-` and the number of the audit entry
-- that saw a newest version removed. It has no foreign key, so it outlives the index.
create table explanations (
  change_id text primary key,
  app_id text not null,
  revision integer not null,
  reason text not null,
  ticket text,
  explained_by text not null,
  explained_at timestamptz(3) not null,
  authors text[] not null,
  signed_off_by text,
  signed_off_at timestamptz(3),
  check ((signed_off_by is null) = (signed_off_at is null))
);

create index explanations_app on explanations (app_id);

-- Removals are few, and History and the change report list them among the versions.
create index audit_removals on audit_entries (app_id, at) where action = 'state.remove';

-- A group's grant on every app may also bring the audit permission.
alter table grants add column auditor boolean not null default false;
