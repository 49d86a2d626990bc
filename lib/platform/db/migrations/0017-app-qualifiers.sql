-- Tells apart apps that would read the same. Start-up fills it in, since it depends on the sources configured.
alter table apps add column qualifier text;
