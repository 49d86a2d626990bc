-- A comment is on one plan, or on a change set.
alter table comments
  alter column plan_id drop not null,
  alter column revision drop not null,
  add column change_set_id text references change_sets,
  add column app_ids text[],
  add column spots text,
  add constraint comments_home check (
    (plan_id is null) <> (change_set_id is null) and (plan_id is null) = (revision is null)
  );
create index comments_change_set on comments (change_set_id, seq) where change_set_id is not null;
