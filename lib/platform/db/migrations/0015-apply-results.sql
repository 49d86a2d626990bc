alter table plans add column result text;

update version_reviews set outcome = 'apply-failed'
where outcome in ('as-approved', 'unverified')
  and apply_id in (select id from applies where state in ('failed', 'lost'));

update plans set result = last.outcome
from (
  select distinct on (plan_id, revision) plan_id, revision, outcome
  from version_reviews where plan_id is not null
  order by plan_id, revision, stored_at desc, difference_count
) last
where last.plan_id = plans.id and last.revision = plans.revision
  and (last.outcome = 'differs' or (plans.apply_state = 'applied' and last.outcome in ('as-approved', 'unverified')));

update plans set result = case when latest.change_count = 0 then 'as-approved' else 'unverified' end
from plan_revisions latest
where latest.plan_id = plans.id and latest.revision = plans.revision
  and plans.apply_state = 'applied' and plans.result is null
  and not exists (select from applies where plan_id = plans.id and not judged);

alter table plan_revisions add column providers text;
