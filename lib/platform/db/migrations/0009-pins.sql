create table pins (
  actor_id text not null,
  app_id text not null,
  primary key (actor_id, app_id)
);
