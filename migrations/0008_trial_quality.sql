-- A trial's own expected error and flags.
alter table trials add quality jsonb not null default '{}';
