-- Batches are the record. Calibrations and contributions derive from them and can be computed
-- again. Everything about a study or a subject hangs from it by a cascading key, so that deleting
-- the one row erases all of it.

create table installation (
    singleton boolean primary key default true check (singleton),
    created_at timestamptz not null default now()
);

create table accounts (
    id uuid primary key,
    email text not null constraint accounts_email unique,
    name text not null,
    password_hash text not null,
    created_at timestamptz not null default now()
);

create table studies (
    id uuid primary key,
    name text not null,
    slug text not null unique,
    preview_key text not null,
    state text not null default 'draft' check (state in ('draft', 'open', 'closed')),
    revision integer not null default 1,
    settings jsonb not null,
    -- How many pseudonyms have been given out.
    subjects_named integer not null default 0,
    -- How many sessions have added their gaze to the cohort.
    contributors integer not null default 0,
    created_at timestamptz not null default now()
);

create table credentials (
    id uuid primary key,
    hash bytea not null unique,
    kind text not null check (kind in ('setup', 'invitation', 'login', 'token')),
    -- A token without an account is the operator's, and opens every study.
    account_id uuid references accounts on delete cascade,
    -- A token's name, or the address that an invitation is for.
    name text not null default '',
    scope text not null default 'write' check (scope in ('read', 'write')),
    study_id uuid references studies on delete cascade,
    created_at timestamptz not null default now(),
    expires_at timestamptz not null default 'infinity'
);

create table members (
    study_id uuid references studies on delete cascade,
    account_id uuid references accounts on delete cascade,
    role text not null check (role in ('viewer', 'owner')),
    primary key (study_id, account_id)
);

create table revisions (
    study_id uuid references studies on delete cascade,
    number integer,
    design jsonb not null,
    created_at timestamptz not null default now(),
    primary key (study_id, number)
);

create table stimuli (
    id uuid primary key,
    study_id uuid not null references studies on delete cascade,
    name text not null,
    kind text not null check (kind in ('video', 'picture', 'site')),
    content_hash text not null,
    -- The unguessable part of the address at which it is served.
    media_key text not null unique,
    media_type text not null,
    media jsonb,
    bytes bigint not null,
    state text not null default 'processing' check (state in ('processing', 'ready', 'failed')),
    progress real not null default 0,
    error text,
    warnings text[] not null default '{}',
    source_url text,
    reference_gaze bytea,
    reference_viewers integer not null default 0,
    created_at timestamptz not null default now()
);
create index on stimuli (study_id);

create table subjects (
    id uuid primary key,
    study_id uuid not null references studies on delete cascade,
    pseudonym text not null,
    external_id text,
    parameters jsonb not null default '{}',
    preview boolean not null default false,
    created_at timestamptz not null default now(),
    unique (study_id, external_id)
);

create table sessions (
    id uuid primary key,
    study_id uuid not null references studies on delete cascade,
    subject_id uuid not null references subjects on delete cascade,
    revision integer not null,
    condition text,
    steps text[] not null,
    -- The place in `steps`, from 1, of the furthest step that was started.
    reached integer not null default 0,
    state text not null default 'running' check (state in ('running', 'finished', 'abandoned')),
    outcome text,
    preview boolean not null default false,
    simulated boolean not null default false,
    token_hash bytea not null unique,
    receipt_hash bytea not null unique,
    consented_at timestamptz,
    started_at timestamptz not null default now(),
    last_seen_at timestamptz not null default now(),
    finished_at timestamptz,
    samples bigint not null default 0,
    bytes bigint not null default 0,
    -- How many samples there were when an interim calibration was last asked for.
    samples_at_interim bigint not null default 0,
    -- The subjects whose gaze the latest fit drew on, and whether more would change it.
    cohort uuid[] not null default '{}',
    wants_cohort boolean not null default true,
    contributed boolean not null default false,
    features_deleted boolean not null default false
) with (fillfactor = 70);
create index on sessions (study_id, started_at);
create index on sessions (subject_id);
create index on sessions (study_id) where state = 'running';

create table runs (
    session_id uuid references sessions on delete cascade,
    number integer,
    clock_ms double precision not null,
    offset_ms double precision not null,
    setup jsonb not null,
    started_at timestamptz not null default now(),
    primary key (session_id, number)
);

create table batches (
    session_id uuid,
    run integer,
    number bigint,
    -- The latest time in it, on the run's clock.
    end_ms double precision,
    body bytea not null,
    primary key (session_id, run, number),
    foreign key (session_id, run) references runs on delete cascade
);
-- Features do not compress, and trying costs more than storing them.
alter table batches alter body set storage external;

create table calibrations (
    id uuid primary key,
    session_id uuid not null references sessions on delete cascade,
    method text not null,
    version integer not null,
    state text not null,
    message text,
    expected_error jsonb,
    complete boolean not null,
    cohort_size integer not null,
    camera text,
    -- A hash of all that went in, so that a job that runs twice stores one version.
    inputs bytea not null,
    calibration jsonb not null,
    -- What it made of each sample; kept only once the samples are deleted.
    kept_gaze bytea,
    created_at timestamptz not null default now(),
    unique (session_id, method, version)
);

-- One person's part in the cohort's gaze on one stimulus.
create table contributions (
    study_id uuid not null references studies on delete cascade,
    subject_id uuid references subjects on delete cascade,
    session_id uuid not null references sessions on delete cascade,
    content text,
    simulated boolean not null,
    looks bytea not null,
    created_at timestamptz not null default now(),
    primary key (subject_id, content)
);
create index on contributions (study_id, content, simulated, created_at);
create index on contributions (session_id);

create table jobs (
    -- Asking again for work that is waiting changes nothing; for work that is running, it runs again.
    task jsonb primary key,
    requests bigint not null default 1,
    study_id uuid references studies on delete cascade,
    session_id uuid references sessions on delete cascade,
    stimulus_id uuid references stimuli on delete cascade,
    priority smallint not null,
    run_at timestamptz not null default now(),
    lease uuid,
    leased_until timestamptz not null default '-infinity',
    -- Attempts that ended in an error, and those whose worker was never heard from again.
    attempts integer not null default 0,
    vanished integer not null default 0,
    failed boolean not null default false,
    error text,
    created_at timestamptz not null default now()
);
create index on jobs (priority, run_at) where not failed;
create index on jobs (session_id);

-- It outlives what it speaks of, and so holds no personal data of participants.
create table audit_log (
    at timestamptz not null default clock_timestamp(),
    actor text not null,
    action text not null,
    study_id uuid not null,
    detail text not null
);
create index on audit_log (study_id, at);

create view calibration_summaries as
select id, session_id, method, version, state, message, expected_error, complete, cohort_size,
    created_at
from calibrations;

create view session_documents as
select s.id, s.study_id, s.subject_id,
    (select pseudonym from subjects where id = s.subject_id) as pseudonym,
    s.revision, s.condition, s.steps, s.steps[s.reached] as last_step, s.state, s.outcome,
    s.preview, s.simulated, s.consented_at, s.started_at, s.last_seen_at, s.finished_at, s.samples,
    s.features_deleted,
    (
        select to_json(c) from calibration_summaries c
        where c.session_id = s.id
            and c.method = (select settings ->> 'method' from studies where id = s.study_id)
        order by c.version desc limit 1
    ) as calibration
from sessions s;

create view stimulus_documents as
select id, study_id, name, kind, content_hash, media_key, media_type, media, bytes, state, progress,
    error, warnings, source_url, reference_viewers, created_at
from stimuli;

create view session_counts as
select studies.id as study_id,
    count(*) filter (where sessions.state = 'running') as running,
    count(*) filter (where sessions.state = 'finished') as finished,
    count(*) filter (where sessions.state = 'abandoned') as abandoned
from studies left join sessions on study_id = studies.id and not preview
group by studies.id;

create view run_documents as
select session_id, number, offset_ms, started_at, clock_ms, setup -> 'screen' as screen,
    setup -> 'camera' as camera, setup -> 'rig' as rig, setup -> 'client' as client
from runs;

create view calibration_documents as
select c.id, c.session_id, s.study_id, c.method, c.version, c.complete,
    c.calibration || jsonb_build_object(
        'id', c.id, 'session_id', c.session_id, 'subject_id', s.subject_id, 'version', c.version,
        'created_at', c.created_at, 'complete', c.complete, 'cohort_size', c.cohort_size,
        'camera', c.camera
    ) as document
from calibrations c join sessions s on s.id = c.session_id;
