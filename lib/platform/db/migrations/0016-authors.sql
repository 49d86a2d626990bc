alter table users add column aliases text[] not null default '{}';
create index users_aliases on users using gin (aliases);

create table revision_authors (
  plan_id text not null references plans on delete cascade,
  revision integer not null,
  position integer not null,
  name text,
  spellings text[] not null,
  token_owner_id text,
  primary key (plan_id, revision, position)
);

-- Until now only the audit log said whom a revision named. An approval that a token's owner has given goes on counting.
insert into revision_authors (plan_id, revision, position, name, spellings, token_owner_id)
select distinct on (plans.id, upload.revision) plans.id, upload.revision, 0, upload.name,
  array_remove(array[
    upload.name,
    'github.com/' || substring(upload.name from '^(?:\d+\+)?([^+@]+)@users\.noreply\.github\.com$')
  ], null),
  case when not exists (select from reviews where plan_id = plans.id and user_id = tokens.owner_id and verdict = 'approve')
    then tokens.owner_id end
from (
  select subject_href, actor_id,
    substring(details from '"revision":(\d+)')::integer as revision,
    coalesce(substring(details from '"author":"([^"]+)"'), case when actor_kind = 'user' then actor_name end) as name
  from audit_entries where action in ('plan.submit', 'plan.revise') and outcome = 'ok'
) as upload
join plans on '/plans/' || plans.id = upload.subject_href
left join tokens on tokens.id = upload.actor_id
where upload.revision is not null;
