-- A comma now separates app patterns. No grant may widen by that, and no pattern may lose an app that it matched.
update grants set pattern = replace(pattern, ',', '\,') where pattern like '%,%';

create function matches_an_app(pattern text) returns boolean language sql as $$
  select exists (
    select from apps, replace(regexp_replace(pattern, '([\\%_])', '\\\1', 'g'), '*', '%') as wanted
    where name like wanted or key like wanted)
$$;

update approval_rules set pattern = replace(pattern, ',', '\,') where pattern like '%,%' and matches_an_app(pattern);
update webhooks set app_pattern = replace(app_pattern, ',', '\,')
  where app_pattern like '%,%' and matches_an_app(app_pattern);

drop function matches_an_app;

-- Earlier entries stay unsigned. A replica of an earlier release that is still running must not add to them.
alter table audit_entries add column signature text;
alter table audit_entries add constraint audit_signed check (signature is not null) not valid;

-- A write by a token that is named like a person's address must not read as that person's.
update own_writes set actor_name = actor_name || ' (token)'
  where actor_name like '%@%' and actor_id in (select id from tokens);
