alter table applies add column first_error text;

create table apply_reports (
  apply_id text primary key references applies on delete cascade,
  sequence integer not null default 0,
  states text,
  counts text,
  running text not null default '[]',
  complete boolean not null default false,
  errors text not null default '[]',
  error_count integer not null default 0
);

alter table webhook_deliveries add column claimed boolean not null default false,
  add column retries integer not null default 0;
