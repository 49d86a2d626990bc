-- A page reads some of a discussion's threads, and some of each thread.
create index comments_thread on comments (thread_id, seq);
create index comments_plan_threads on comments (plan_id, seq) where id = thread_id;
create index comments_set_threads on comments (change_set_id, seq) where id = thread_id;

create index reviews_objections on reviews (plan_id) where verdict = 'request-changes';
