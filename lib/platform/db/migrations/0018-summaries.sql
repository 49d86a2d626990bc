-- Some removals and replacements were moves or rewritten ids. Sync summarises those versions again, from the index.
update versions set summary = null
where id in (select version_id from version_changes where action in ('delete', 'replace'));

-- It also compares a deletion with the state before it, and the next version with the deletion.
update apps set work = 1
where work = 0 and id in (
  select app_id from versions where summary is null and status in ('indexed', 'deleted', 'empty')
);
