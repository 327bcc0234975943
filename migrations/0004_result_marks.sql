-- Lets a server tell which sessions' results have changed, without reading the others'.

-- Drawn anew whenever its complete calibrations or its exclusion change. A count would repeat
-- itself in a study that is erased and restored.
alter table sessions add edition uuid not null default gen_random_uuid();

create function next_edition() returns trigger language plpgsql as $$
begin
    update sessions set edition = default where id = coalesce(new.session_id, old.session_id);
    return null;
end $$;

create trigger added after insert on calibrations
for each row when (new.complete) execute function next_edition();
create trigger removed after delete on calibrations
for each row when (old.complete) execute function next_edition();
create trigger decided after insert or update or delete on manual_exclusions
for each row execute function next_edition();

-- A mark changes whenever anything does that the results know of its session.
create view session_marks as
select id, study_id, uuid_hash_extended(edition, reached * 256 + ascii(state)) as mark
from sessions where not preview;
