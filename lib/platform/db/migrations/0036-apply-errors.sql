alter table applies add column first_error text;
