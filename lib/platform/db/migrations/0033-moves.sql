alter table instances add column recognition text;
alter table version_changes add column object text collate "C", add column proof text;
create index version_changes_object on version_changes (object, action) where object is not null;

-- Sync summarises again, from the index, each version in which something came or went.
update versions set summary = null, compared_to = null
where id in (select version_id from version_changes where action in ('create', 'delete'));

update apps set work = 1
where work = 0 and id in (
  select app_id from versions where summary is null and status in ('indexed', 'deleted', 'empty')
);
