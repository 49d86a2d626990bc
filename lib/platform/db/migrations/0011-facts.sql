create table facts (
  id bigint generated always as identity primary key,
  digest text not null,
  kind text not null,
  app_id text not null,
  finder text not null,
  rules text not null,
  released boolean not null default false,
  spread boolean not null default false,
  learned_at timestamptz(3) not null default now(),
  unique (digest, kind, app_id)
);
create index facts_unspread on facts (id) where not spread;
create index facts_released on facts (id) where released;

-- Their files are read again after this, and teach the rest. Those whose files are gone stay known by their digests.
insert into facts (digest, kind, app_id, finder, rules, spread)
select distinct digest, 'inherited', '', '', '', true from known_secrets;
drop table known_secrets;
drop table readable_values;

create table fact_progress (one boolean primary key default true check (one), epoch integer not null, spread_to bigint not null);
insert into fact_progress values (true, 0, 0);

create table sketches (
  id bigint generated always as identity primary key,
  app_id text not null,
  part smallint not null,
  grams integer not null,
  bits bytea not null
);
alter table sketches alter bits set storage external;
create index sketches_app on sketches (app_id, part, id);

-- Until its first scrub, what an app has stored could hold anything.
insert into sketches (app_id, part, grams, bits)
select id, part, 1000, '\xff' from apps, unnest(array[1, 2, 4]) as part;

alter table apps drop column has_content, add column scrub_parts smallint not null default 0;

-- Whether storing `fresh` would uncover a copy that the first release masked. It could follow a secret that it had only
-- in memory, and whose file may since have gone. Later names of rules have a dot in them.
create function uncovers_copy(rules text, stored text, fresh text) returns boolean language sql immutable as $$
  select case when rules like '%.%' then false else exists (
    select from regexp_matches(stored, '(?:"reason":"(?:copy|digest)","digest":"|⟦(?:copy|digest)\.)[A-Za-z0-9_-]{16}|\(sensitive [0-9a-f]{12}\)', 'g') as mask,
      right(mask[1], 16) as name
    where length(replace(stored, name, name || ' ')) - length(stored) > length(replace(fresh, name, name || ' ')) - length(fresh)
  ) end
$$;
