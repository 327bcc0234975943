-- Lets a browser that never got the reply to a withdrawal ask again. A receipt is a random code,
-- and nothing else here is about a person: there is no id and no time.
create table withdrawals (
    receipt_hash bytea primary key,
    study_id uuid not null references studies on delete cascade,
    -- The outcome's code, and its redirect before a link's parameters are filled in.
    exit jsonb not null
);
create index on withdrawals (study_id);
