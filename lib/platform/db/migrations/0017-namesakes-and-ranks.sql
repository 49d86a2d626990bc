-- Tells apart apps that would read the same. Start-up fills it in, since it depends on the sources configured.
alter table apps add column qualifier text;

-- Lets a search find exact values first. The estate's tables are derived, and are built again after start-up.
truncate estate_apps, estate_resources;
alter table estate_resources add column wholes integer[] not null;
create index estate_resources_wholes on estate_resources using gin (wholes) with (gin_pending_list_limit = 512);
