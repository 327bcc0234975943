-- Each version of a calibration knows whose gaze it drew on, so that an erasure finds them all.
-- Version 0 is a reserve: a fit without the cohort, made before the features are deleted, and
-- shown only once an erasure has taken the others.
alter table calibrations
    add cohort uuid[] not null default '{}',
    -- It drew on somebody who has been erased, and goes as soon as it is replaced.
    add outdated boolean not null default false;

-- Earlier versions drew on at most the first 24 others who had seen each stimulus by then.
with earliest as (
    select study_id, subject_id, simulated, min(created_at) as created_at
    from (
        select *, row_number() over (partition by study_id, content, simulated order by created_at) as place
        from contributions
    ) ranked
    where place <= 25 group by study_id, subject_id, simulated
)
update calibrations c
set cohort = array(
    select e.subject_id from earliest e
    where e.study_id = s.study_id and e.simulated = s.simulated and e.subject_id <> s.subject_id
        and e.created_at <= c.created_at
)
from sessions s where s.id = c.session_id and c.cohort_size > 0;

alter table sessions drop cohort;

create or replace view calibration_summaries as
select id, session_id, method, version, state, message, expected_error, complete, cohort_size,
    created_at
from calibrations where version > 0;

alter table surfaces add areas_revision integer not null default 0;

-- A browser whose user has consented and has no session yet. Nothing here describes a person.
create table camera_checks (
    study_id uuid references studies on delete cascade,
    -- That of the session which the browser would get.
    token_hash bytea,
    stage text not null,
    primary key (study_id, token_hash)
);
