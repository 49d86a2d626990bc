-- Why a version is unreadable, for programs. Only a lack of memory is acted on, so only that is worked out for old rows.
alter table versions add column problem_code text;
update versions set problem_code = 'out-of-memory' where problem like '%STATEHOUSE_WORKER_MEMORY_MB%';
