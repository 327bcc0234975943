alter table stimuli drop constraint stimuli_kind_check,
    add constraint stimuli_kind_check check (kind in ('video', 'picture', 'site', 'sound'));

-- Its number within its condition, which decides its list and its places in a Trials step.
alter table sessions add turn integer not null default 0;

-- By the column of the table that an owner uploaded.
alter table subjects add tags jsonb not null default '{}';

-- The rows of Trials steps, packed. Null if there are none.
alter table results add looks bytea;
