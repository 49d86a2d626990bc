alter table rollbacks add column selection text, add column ticked text, add column restored_count integer;
alter table own_writes add column restored_part text;
