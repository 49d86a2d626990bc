-- Typed text that an audit entry refers to and that has no other home. It is outside the chain, so it can be scrubbed.
create table audit_texts (seq bigint primary key, app_id text, texts text not null);
create index audit_texts_app on audit_texts (app_id);

alter table comments add column redaction text;
alter table reviews add column redaction text;
alter table plan_events add column redaction text;
