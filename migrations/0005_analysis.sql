-- Analysis is a job of its own, on stored gaze. A session keeps the method and the settings that it
-- was given until somebody asks for others.

-- Analyses take the place after files, ahead of all calibrations.
update jobs set priority = priority + 1 where priority > 0;

create index on subjects (study_id, pseudonym);

alter table studies add analysis_settings jsonb not null default '{}';

-- Both are set by its first complete calibration.
alter table sessions
    -- The method whose gaze its results use.
    add method text,
    -- The version and the settings of the analysis that it is to have.
    add recipe jsonb;

update sessions s
set method = (select settings ->> 'method' from studies where id = s.study_id),
    recipe = '{"version": 1, "settings": {"min_fixation_ms": 100, "max_gap_ms": 250,
        "merge_distance_deg": 1, "camera_lag_ms": 50, "include_cut_short": true,
        "max_trial_data_loss": 1, "max_trial_expected_error_deg": 90}}'
where state <> 'running' and exists (select from calibrations where session_id = s.id and complete);

-- What it made of each sample. Without it, the gaze is worked out from the samples.
alter table calibrations rename kept_gaze to gaze;
alter table calibrations
    add other_setups jsonb not null default '[]',
    -- Those of the study's settings that it was fitted with, which a refit keeps.
    add settings jsonb not null default '{}';

update calibrations c
set settings = jsonb_strip_nulls(jsonb_build_object(
    'method_settings', studies.settings -> 'method_settings',
    'use_in_fit', studies.settings -> 'use_in_fit'))
from sessions s join studies on studies.id = s.study_id where s.id = c.session_id;

-- One analysis of one calibration's gaze. It never changes.
create table results (
    id uuid primary key,
    calibration_id uuid not null references summaries on delete cascade,
    session_id uuid not null references sessions on delete cascade,
    study_id uuid not null references studies on delete cascade,
    recipe jsonb not null,
    -- What was taken off the frames' times.
    lag_ms double precision not null,
    -- The frames that belong to no trial.
    rest bytea not null,
    -- Null for the one that the session's results use now.
    unused_since timestamptz default now(),
    unique (calibration_id, recipe)
);
create index on results (session_id);

-- The result that each session is to have.
create view wanted_results as
select distinct on (s.id) s.id as session_id, c.id as calibration_id, s.recipe
from sessions s
    join calibrations c on c.session_id = s.id and c.method = s.method and c.version > 0
    join summaries on calibration_id = c.id
order by s.id, c.version desc;

-- How each method's latest fit of a whole session did.
create view method_errors as
select session_id, json_agg(json_build_object('method', method, 'ready', figures -> 'failure' = 'null',
    'measured_error_deg', figures -> 'measured_error_deg') order by method) as methods
from (
    select distinct on (session_id, method) session_id, method, figures
    from calibrations join summaries on calibration_id = id order by session_id, method, version desc
) latest
group by session_id;

insert into results
select m.calibration_id, m.calibration_id, c.session_id, m.study_id,
    '{"version": 1, "settings": {"min_fixation_ms": 100, "max_gap_ms": 250,
        "merge_distance_deg": 1, "camera_lag_ms": 50, "include_cut_short": true,
        "max_trial_data_loss": 1, "max_trial_expected_error_deg": 90}}',
    (m.figures ->> 'lag_ms')::float8, m.rest,
    case when m.calibration_id not in (select calibration_id from wanted_results) then now() end
from summaries m join calibrations c on c.id = m.calibration_id;

alter table summaries drop rest;

-- Made anew, since a backup is restored in the order in which its tables were created.
alter table trials rename to earlier_trials;
alter table earlier_trials drop constraint trials_pkey;
drop index trials_surface_id_idx;
create table trials (
    result_id uuid references results on delete cascade,
    surface_id text,
    study_id uuid not null,
    -- Why it does not count.
    exclusion jsonb,
    duration_ms double precision not null,
    -- One degree, in fractions of the surface's width and height.
    degree double precision[] not null,
    scanpath bytea not null,
    track bytea not null,
    primary key (result_id, surface_id)
);
create index on trials (study_id, surface_id);
insert into trials
select calibration_id, surface_id, study_id, null, duration_ms, degree, looks, track
from earlier_trials join summaries using (calibration_id);
drop table earlier_trials;

update analysis_sessions held
set entry = jsonb_set(entry, '{quality,method}', coalesce(
        (select to_jsonb(method) from calibrations
         where id = (entry #>> '{quality,calibration_id}')::uuid), 'null'))
    || jsonb_build_object(
        'revision', (select revision from sessions where id = held.session_id),
        'result', (select jsonb_build_object('id', id, 'recipe', recipe) from results
                   where id = (entry #>> '{quality,calibration_id}')::uuid));

alter table analyses add amended_at timestamptz;

-- The log does not say which erasure it was, so this takes the study's last.
update analyses a
set amended_at = coalesce(
    (select max(at) from audit_log where study_id = a.study_id and action = 'erase_subject'), now())
where frozen_sessions > (select count(*) from analysis_sessions where analysis_id = a.id);

create function amend_analysis() returns trigger language plpgsql as $$
begin
    update analyses set amended_at = now() where id = old.analysis_id;
    return null;
end $$;

create trigger amended after update or delete on analysis_sessions
for each row execute function amend_analysis();

create or replace view analysis_documents as
select id, study_id, name, created_at, settings -> 'method' as method, settings -> 'rules' as rules,
    sessions, frozen_sessions - sessions as erased, amended_at is not null as amended, amended_at
from analyses,
    lateral (select count(*) as sessions from analysis_sessions where analysis_id = id) remaining;

create or replace view session_documents as
select s.id, s.study_id, s.subject_id,
    (select pseudonym from subjects where id = s.subject_id) as pseudonym,
    s.revision, s.condition, s.steps, s.steps[s.reached] as last_step, s.state, s.outcome,
    s.preview, s.simulated, s.consented_at, s.started_at, s.last_seen_at, s.finished_at, s.samples,
    s.features_deleted,
    (
        select to_json(c) from calibration_summaries c
        where c.session_id = s.id and c.method =
            coalesce(s.method, (select settings ->> 'method' from studies where id = s.study_id))
        order by c.version desc limit 1
    ) as calibration
from sessions s;

create or replace view calibration_documents as
select c.id, c.session_id, s.study_id, c.method, c.version, c.complete,
    c.calibration || jsonb_build_object(
        'id', c.id, 'session_id', c.session_id, 'subject_id', s.subject_id, 'version', c.version,
        'created_at', c.created_at, 'complete', c.complete, 'cohort_size', c.cohort_size,
        'camera', c.camera, 'other_setups', c.other_setups
    ) as document
from calibrations c join sessions s on s.id = c.session_id;
