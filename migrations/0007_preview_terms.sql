-- The hashes of the words and addresses that a preview saw on websites. Participants report nothing
-- else of a live site. They derive from the preview's batches, and can be computed again.
create table preview_terms (
    session_id uuid primary key references sessions on delete cascade,
    -- How many bytes the session had when it was read.
    bytes bigint not null,
    terms integer[] not null
);
