-- What the results need of each complete calibration, worked out when it is made, and what
-- administrators decide about the results.

create table summaries (
    calibration_id uuid primary key references calibrations on delete cascade,
    study_id uuid not null references studies on delete cascade,
    figures jsonb not null,
    report jsonb not null,
    steps jsonb not null,
    answers jsonb not null,
    -- The frames that belong to no trial.
    rest bytea not null
);
create index on summaries (study_id);

-- A step's stimulus, or one page of its website. A page keeps its first visitor's layout.
create table surfaces (
    study_id uuid references studies on delete cascade,
    id text,
    step text not null,
    source jsonb not null,
    elements jsonb not null,
    areas jsonb not null default '[]',
    primary key (study_id, id)
);

create table trials (
    calibration_id uuid references summaries on delete cascade,
    surface_id text,
    duration_ms double precision not null,
    -- One degree, in fractions of the surface's width and height.
    degree double precision[] not null,
    looks bytea not null,
    track bytea not null,
    primary key (calibration_id, surface_id)
);
create index on trials (surface_id);

create table exclusion_rules (
    study_id uuid primary key references studies on delete cascade,
    rules jsonb not null
);

create table manual_exclusions (
    session_id uuid primary key references sessions on delete cascade,
    study_id uuid not null references studies on delete cascade,
    decision jsonb not null
);
create index on manual_exclusions (study_id);

create table analyses (
    id uuid primary key,
    study_id uuid not null references studies on delete cascade,
    name text not null,
    -- The method, rules, design and areas.
    settings jsonb not null,
    -- How many sessions it had at first.
    frozen_sessions integer not null,
    created_at timestamptz not null default now()
);
create index on analyses (study_id);

create table analysis_sessions (
    analysis_id uuid references analyses on delete cascade,
    session_id uuid references sessions on delete cascade,
    entry jsonb not null,
    primary key (analysis_id, session_id)
);
create index on analysis_sessions (session_id);

create view analysis_documents as
select id, study_id, name, created_at, settings -> 'method' as method, settings -> 'rules' as rules,
    sessions, frozen_sessions - sessions as erased, sessions < frozen_sessions as amended
from analyses,
    lateral (select count(*) as sessions from analysis_sessions where analysis_id = id) remaining;
