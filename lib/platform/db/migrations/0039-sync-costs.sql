-- Lets sync find what a write concerns without reading the rest of its app's history.

-- An ordinary next state. See lib/state/sync/notable-versions.ts.
alter table versions add column routine boolean not null default false;
update versions set routine = true from versions as before
where before.app_id = versions.app_id and before.position = versions.position - 1
  and before.status = 'indexed' and versions.status = 'indexed'
  and versions.lineage is not distinct from before.lineage
  and versions.serial >= before.serial and 2 * versions.resources >= before.resources;

-- Settling now starts at the oldest unsettled version, and nothing says where these apps' work lies.
update versions set settled = false where position = 0 and app_id in (select id from apps where work > 0);

-- Its versions, delete markers aside.
alter table apps add column version_count integer not null default 0;
update apps set version_count = (select count(*) from versions where app_id = apps.id and status <> 'deleted');

create index versions_unfinished on versions (app_id, position)
  where status = 'pending' or reread or not settled or (status = 'indexed' and summary is null)
    or (status in ('deleted', 'empty') and compared_to is null and position > 0);
create index versions_kept on versions (app_id, position) where not gone;
create index versions_notable on versions (app_id, position) where settled and not routine;
create index versions_content on versions (app_id, content_digest) where content_digest is not null;
create index plans_unapplied on plans (app_id) where apply_state is null and closed_at is null;

-- The queue of sync, by shard.
drop index apps_work;
create index apps_queue on apps (work, (('x' || left(id, 1))::bit(4)::int % 8), id) where work > 0;
