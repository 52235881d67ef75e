-- A store of format 3, as commit b75e019 wrote it. Each player's secret is its name.
-- Never change this file.
BEGIN TRANSACTION;
CREATE TABLE account_changes (
    account BIGINT PRIMARY KEY,
    position BIGINT NOT NULL UNIQUE
);
INSERT INTO "account_changes" VALUES(1,1);
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    name_key TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "accounts" VALUES(1,'Ada','!',0.0,'ada',0);
CREATE TABLE batches (size INTEGER PRIMARY KEY, entries TEXT NOT NULL);
INSERT INTO "batches" VALUES(170,'d0oh86o040jd02bp 0 {"at":0,"seat":0,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(338,'d0oh8v5820d92fh8 0 {"at":0,"seat":0,"actions":[{"name":"roll","args":{"wish":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":true,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(414,'d0oh8v5820d92fh8 1 {"at":0,"seat":2,"cause":"left","kind":"departed","ms":0}');
INSERT INTO "batches" VALUES(494,'d0oh8v583lqfrdqr 0 {"at":0,"seat":1,"cause":"resigned","kind":"departed","ms":0}');
INSERT INTO "batches" VALUES(667,'d0oh8v585iukklpa 0 {"at":0,"seat":0,"actions":[{"name":"place","args":{"x":7,"y":7}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);
INSERT INTO "counters" VALUES('rooms',201);
INSERT INTO "counters" VALUES('accounts',1);
CREATE TABLE entries (
    match_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
);
CREATE TABLE idle_rooms (
    room BIGINT PRIMARY KEY,
    match_id TEXT NOT NULL,
    began DOUBLE PRECISION NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    opener TEXT NOT NULL
);
INSERT INTO "idle_rooms" VALUES(1,'d0oh86o040jd02bp',1790000000.0,1790259200.0,'f50473');
CREATE TABLE idle_seats (
    room BIGINT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    is_on_turn INTEGER NOT NULL,
    PRIMARY KEY (room, seat)
) WITHOUT ROWID;
INSERT INTO "idle_seats" VALUES(1,0,'guest-071c8d1d1f4d2f45','454481d235b6d717dba1b782edf89cda368f73619b3bde0ecc08a8a8a28feaa4',0);
INSERT INTO "idle_seats" VALUES(1,1,'guest-4729732d5d99d4cb','7ef99dc34cb74051143cf1086a675c89755b8835b8c661d6b836b4c0570c9679',1);
CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    refereed BOOLEAN NOT NULL,
    listed BOOLEAN NOT NULL,
    started_at DOUBLE PRECISION NOT NULL,
    ended_at DOUBLE PRECISION,
    status TEXT NOT NULL DEFAULT 'running',
    reason TEXT,
    winner INTEGER,
    scores TEXT,
    note TEXT,
    room TEXT NOT NULL,
    opening TEXT NOT NULL,
    results TEXT,
    room_id BIGINT,
    opener TEXT NOT NULL DEFAULT ''
);
INSERT INTO "matches" VALUES('d0oh86o040jd02bp','adding',1,1,1,1790000000.0,NULL,'running',NULL,NULL,NULL,NULL,'{"id":1,"name":"Room 1","key":null,"venue":"native/adding/automatic","policy":"automatic","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":259200.0}}','{"options":{},"state":{"added":[]},"seed":"e59bac3be8722bded10fbc7484c98048","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":259200.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,1,'f50473');
INSERT INTO "matches" VALUES('d0oh8v5820d91dge','adding',1,1,1,1790000100.0,NULL,'running',NULL,NULL,NULL,NULL,'{"id":4,"name":"Room 4","key":null,"venue":"native/adding/automatic","policy":"automatic","reserved":true,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"318bc81bf35675c2408a3c450f9a6988","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,4,'');
INSERT INTO "matches" VALUES('d0oh8v5820d92fh8','dice',1,1,1,1790000100.0,NULL,'running',NULL,NULL,NULL,NULL,'{"id":5,"name":"Room 5","key":null,"venue":"native/dice/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"rolls":[[856631209],[402263816],[421740466],[565778867]]},"seed":"8b92e95123bdccece28b5c74a42e08b1","seat_count":4,"playing":[0,1,2,3],"on_turn":[0],"used_chance":true,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,5,'f50473');
INSERT INTO "matches" VALUES('d0oh8v583lqfrdqr','gomoku',1,1,1,1790000100.0,1790000100.0,'finished','resigned',0,NULL,'','{"id":6,"name":"Room 6","key":null,"venue":"native/gomoku/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]},"last":null},"seed":"028f9e51e700884a17bb206186bb7052","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}','[["win", "loss"], [0, 1]]',6,'');
INSERT INTO "matches" VALUES('d0oh8v585iukklpa','gomoku',1,1,1,1790000100.0,NULL,'running',NULL,NULL,NULL,NULL,'{"id":6,"name":"Room 6","key":null,"venue":"native/gomoku/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]},"last":null},"seed":"3966d33cfbf6819eb9d59f016db12e77","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,6,'f50473');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('format','3');
CREATE TABLE milestones (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    match_id TEXT NOT NULL,
    kind TEXT NOT NULL
);
INSERT INTO "milestones" VALUES(1,'d0oh86o040jd02bp','turn 0');
INSERT INTO "milestones" VALUES(2,'d0oh86o040jd02bp','turn 1');
INSERT INTO "milestones" VALUES(3,'d0oh8v583lqfrdqr','ended');
CREATE TABLE name_parts (
    part TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (part, name)
) WITHOUT ROWID;
INSERT INTO "name_parts" VALUES('0','dice0');
INSERT INTO "name_parts" VALUES('1','booked1');
INSERT INTO "name_parts" VALUES('1','dice1');
INSERT INTO "name_parts" VALUES('1','idle1');
INSERT INTO "name_parts" VALUES('2','booked2');
INSERT INTO "name_parts" VALUES('2','dice2');
INSERT INTO "name_parts" VALUES('2','idle2');
INSERT INTO "name_parts" VALUES('3','dice3');
INSERT INTO "name_parts" VALUES('a','ada');
INSERT INTO "name_parts" VALUES('ada','ada');
INSERT INTO "name_parts" VALUES('bo','bo');
INSERT INTO "name_parts" VALUES('booked1','booked1');
INSERT INTO "name_parts" VALUES('booked2','booked2');
INSERT INTO "name_parts" VALUES('ce0','dice0');
INSERT INTO "name_parts" VALUES('ce1','dice1');
INSERT INTO "name_parts" VALUES('ce2','dice2');
INSERT INTO "name_parts" VALUES('ce3','dice3');
INSERT INTO "name_parts" VALUES('d1','booked1');
INSERT INTO "name_parts" VALUES('d2','booked2');
INSERT INTO "name_parts" VALUES('da','ada');
INSERT INTO "name_parts" VALUES('dice0','dice0');
INSERT INTO "name_parts" VALUES('dice1','dice1');
INSERT INTO "name_parts" VALUES('dice2','dice2');
INSERT INTO "name_parts" VALUES('dice3','dice3');
INSERT INTO "name_parts" VALUES('dle1','idle1');
INSERT INTO "name_parts" VALUES('dle2','idle2');
INSERT INTO "name_parts" VALUES('e0','dice0');
INSERT INTO "name_parts" VALUES('e1','dice1');
INSERT INTO "name_parts" VALUES('e1','idle1');
INSERT INTO "name_parts" VALUES('e2','dice2');
INSERT INTO "name_parts" VALUES('e2','idle2');
INSERT INTO "name_parts" VALUES('e3','dice3');
INSERT INTO "name_parts" VALUES('ed1','booked1');
INSERT INTO "name_parts" VALUES('ed2','booked2');
INSERT INTO "name_parts" VALUES('ice0','dice0');
INSERT INTO "name_parts" VALUES('ice1','dice1');
INSERT INTO "name_parts" VALUES('ice2','dice2');
INSERT INTO "name_parts" VALUES('ice3','dice3');
INSERT INTO "name_parts" VALUES('idle1','idle1');
INSERT INTO "name_parts" VALUES('idle2','idle2');
INSERT INTO "name_parts" VALUES('ked1','booked1');
INSERT INTO "name_parts" VALUES('ked2','booked2');
INSERT INTO "name_parts" VALUES('le1','idle1');
INSERT INTO "name_parts" VALUES('le2','idle2');
INSERT INTO "name_parts" VALUES('o','bo');
INSERT INTO "name_parts" VALUES('oked1','booked1');
INSERT INTO "name_parts" VALUES('oked2','booked2');
INSERT INTO "name_parts" VALUES('ooked1','booked1');
INSERT INTO "name_parts" VALUES('ooked2','booked2');
CREATE TABLE progress (
    match_id TEXT PRIMARY KEY,
    node BIGINT NOT NULL,
    began DOUBLE PRECISION,
    at BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    checked INTEGER,
    digest TEXT
) WITHOUT ROWID;
INSERT INTO "progress" VALUES('d0oh86o040jd02bp',-1,1790000000.0,60000,'00886d555065c4b7',1,'f15ebffe9c6b47a7');
INSERT INTO "progress" VALUES('d0oh8v5820d91dge',0,1790000100.0,0,'00886d555065c4b7',NULL,NULL);
INSERT INTO "progress" VALUES('d0oh8v5820d92fh8',0,1790000100.0,1000,'00886d555065c4b7',2,'6ca3f6e6682e0a36');
INSERT INTO "progress" VALUES('d0oh8v585iukklpa',0,1790000100.0,1000,'ba4f90eb643eb5a3',1,'07724eef4f1cb011');
CREATE TABLE ratings (
    account BIGINT NOT NULL,
    game TEXT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    uncertainty DOUBLE PRECISION NOT NULL,
    proven DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (account, game)
) WITHOUT ROWID;
CREATE TABLE seats (
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    account BIGINT,
    protocol TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    search_name TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (match_id, seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES('d0oh86o040jd02bp',0,'guest-071c8d1d1f4d2f45','idle1',NULL,'native','454481d235b6d717dba1b782edf89cda368f73619b3bde0ecc08a8a8a28feaa4',0,'idle1');
INSERT INTO "seats" VALUES('d0oh86o040jd02bp',1,'guest-4729732d5d99d4cb','idle2',NULL,'native','7ef99dc34cb74051143cf1086a675c89755b8835b8c661d6b836b4c0570c9679',0,'idle2');
INSERT INTO "seats" VALUES('d0oh8v5820d91dge',0,'guest-944e43902801a32c','booked1',NULL,'native','188e4afc2ecce08481a72669960ead35ddb0830261392444aeb95b187683d44c',0,'booked1');
INSERT INTO "seats" VALUES('d0oh8v5820d91dge',1,'guest-c916dfea091498ae','booked2',NULL,'native','7ba408f795a7e90912dd788fd46ea5da2ef28aa4515dce5763eb8095c5f65043',0,'booked2');
INSERT INTO "seats" VALUES('d0oh8v5820d92fh8',0,'guest-c80a9fc4acf757f6','dice0',NULL,'native','c71393b5033d0892152ef35c7a351b7cb2038f880f0799a0fbd9141e733986ad',0,'dice0');
INSERT INTO "seats" VALUES('d0oh8v5820d92fh8',1,'guest-481a02392ebf500f','dice1',NULL,'native','2bb2d79f560725e1b0cda50e2fd944fdb5270bea838f55b1a7ca7fa9c1104cbc',0,'dice1');
INSERT INTO "seats" VALUES('d0oh8v5820d92fh8',2,'guest-9d24172bdea822c9','dice2',NULL,'native','99baf0c32e4d1b7c58f358c7fd241aed0658a0dbd42183357408e67de3c7eef2',0,'dice2');
INSERT INTO "seats" VALUES('d0oh8v5820d92fh8',3,'guest-e452434aaa11c943','dice3',NULL,'native','5d505febd474c3c9e21fba0f1fab33f281f598f0fdf143e7e3eeb19c99654319',0,'dice3');
INSERT INTO "seats" VALUES('d0oh8v583lqfrdqr',0,'account-1','Ada',1,'native','99a563ab2f6e21e96998f9fddd2a2bab82b70ac019579502b8d7fc0032ff62bb',0,'ada');
INSERT INTO "seats" VALUES('d0oh8v583lqfrdqr',1,'guest-ec8cb3f56c567837','Bo',NULL,'native','e52e1ceda3c73b493c102c8085db4343bae2f6f9fec59b841578b1c89bb0b206',0,'bo');
INSERT INTO "seats" VALUES('d0oh8v585iukklpa',0,'guest-ec8cb3f56c567837','Bo',NULL,'native','e52e1ceda3c73b493c102c8085db4343bae2f6f9fec59b841578b1c89bb0b206',0,'bo');
INSERT INTO "seats" VALUES('d0oh8v585iukklpa',1,'account-1','Ada',1,'native','99a563ab2f6e21e96998f9fddd2a2bab82b70ac019579502b8d7fc0032ff62bb',0,'ada');
CREATE TABLE snapshots (
    match_id TEXT PRIMARY KEY,
    entries INTEGER NOT NULL,
    position TEXT NOT NULL
);
CREATE TABLE subjects (
    subject TEXT PRIMARY KEY,
    account BIGINT NOT NULL UNIQUE,
    not_before DOUBLE PRECISION NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE times (node BIGINT PRIMARY KEY, time DOUBLE PRECISION NOT NULL);
INSERT INTO "times" VALUES(0,1790000103.0);
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION,
    generation INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE waiting_rooms (
    room BIGINT PRIMARY KEY,
    node BIGINT NOT NULL,
    state TEXT NOT NULL
);
INSERT INTO "waiting_rooms" VALUES(2,0,'{"terms":{"id":2,"name":"Ours","key":"6126e3fd7034ff813bc8d99c6e9408aa","venue":"native/gomoku/ready-up","policy":"ready-up","reserved":false,"choices":{"size":9},"time_control":null},"game":"gomoku","opener":"f50473","members":[{"player":{"id":"guest-61601c22009c1124","name":"host","protocol":"native","traits":{"always_ready":false,"confirms":false,"undoes":true,"reconnects":true,"keeps_place":true,"resumes":true,"sees_state":true,"hears_inputs":true,"takes_choices":true,"hears_lobby":true,"needs_distinct_names":false},"account":null,"key":"4740ae6347b0172c01254ff55bae5aff5199f4446e7f6d643d40185b3f475145","extra":{},"generation":null},"ready":false,"kept_until":1790086400.0}],"reservation":null}');
INSERT INTO "waiting_rooms" VALUES(3,0,'{"terms":{"id":3,"name":"Room 3","key":null,"venue":"native/adding/automatic","policy":"automatic","reserved":true,"choices":{},"time_control":null},"game":"adding","opener":"","members":[],"reservation":{"bookings":[{"name":"late1","account":null,"time_control":null,"player":null},{"name":"late2","account":null,"time_control":null,"player":null}],"opening":[],"rematch_of":"","seed":null,"time_control":null}}');
CREATE INDEX accounts_by_name ON accounts (name_key);
CREATE INDEX tokens_by_age ON tokens (account, expires_at);
CREATE INDEX matches_by_room ON matches (room_id);
CREATE INDEX running_matches ON matches (id) WHERE status = 'running';
CREATE INDEX matches_by_end ON matches (ended_at);
CREATE INDEX matches_by_game ON matches (game, id);
CREATE INDEX seats_by_account ON seats (account) WHERE account IS NOT NULL;
CREATE INDEX seats_by_name ON seats (search_name, match_id);
CREATE INDEX ratings_by_rank ON ratings (game, proven DESC, account);
CREATE INDEX loaded_matches ON progress (match_id) WHERE node >= 0;
CREATE INDEX idle_rooms_by_due ON idle_rooms (due);
CREATE INDEX idle_rooms_by_opener ON idle_rooms (opener);
CREATE INDEX idle_seats_by_player ON idle_seats (player);
CREATE INDEX idle_seats_by_key ON idle_seats (key_digest);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('milestones',3);
INSERT INTO "sqlite_sequence" VALUES('accounts',1);
COMMIT;
