alter table plan_revisions add column backend text, add column lock_store text;
