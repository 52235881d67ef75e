-- A store of format 1, as the daemon wrote it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "accounts" VALUES(1,'Tõnu','$argon2id$v=19$m=19456,t=2,p=1$B5yJ6Il/A1RL5JEHfqD6NQ$9Ip62zssj9iGlKs+kcqC44JJjQ5dCpeyRlMmrQKOtpk',1.79867655022533273697e+09);
INSERT INTO "accounts" VALUES(2,'玩家1','$argon2id$v=19$m=19456,t=2,p=1$txXX2V1cKqQuj/3QZCAFMg$TAfgXU+xVvjgKDwdH7VfH5KH9xDeDRqeiLsOqj6kpLc',1.79867655026174497604e+09);
CREATE TABLE entries (
    match_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
);
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',0,'{"at":2,"seat":0,"reason":"The turn ended with the step before it.","step":1,"action":{"name":"step","args":{"direction":6}},"secret":false,"kind":"faulted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',1,'{"at":3,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',2,'{"at":4,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',3,'{"at":5,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',4,'{"at":5,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',5,'{"at":6,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t145ejmkt9bm',6,'{"at":7,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t147tmhao1gp',0,'{"at":1,"seat":1,"actions":[{"name":"move","args":{"x":1,"y":2}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t147tmhao1gp',1,'{"at":1,"seat":1,"actions":[{"name":"claim_win","args":{}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',0,'{"at":3,"seat":1,"kind":"arrived"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',1,'{"at":4,"seat":1,"actions":[{"name":"paint","args":{"r":0.875,"g":0.4375,"b":0.625,"a":1.0}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',2,'{"at":4,"seat":1,"actions":[{"name":"spawn","args":{"entity":1,"kind":"COIN","x":1.0,"y":2.0,"fx":0.0,"fy":0.0,"flip_x":false}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',3,'{"at":4,"seat":1,"actions":[{"name":"move","args":{"x":1.0,"y":2.0,"fx":0.0,"fy":0.0}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',4,'{"at":4,"seat":1,"actions":[{"name":"score","args":{"score":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',5,'{"at":6,"seat":1,"cause":"disconnected","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5t148uf2rm18f',6,'{"at":7,"seat":0,"cause":"disconnected","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5t14ulhcclqnc',0,'{"at":2,"seat":0,"actions":[{"name":"place","args":{"x":0,"y":0}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t14ulhcclqnc',1,'{"at":3,"seat":1,"actions":[{"name":"place","args":{"x":1,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t14ulhcclqnc',2,'{"at":4,"seat":1,"count":1,"kind":"undone"}');
INSERT INTO "entries" VALUES('d2p5t14ulhcclqnc',3,'{"at":5,"seat":1,"cause":"resigned","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5t1509kp73cki',0,'{"at":1,"seat":0,"actions":[{"name":"place","args":{"x":0,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5t1509kp73cki',1,'{"at":2,"seat":1,"actions":[{"name":"place","args":{"x":1,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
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
    opening TEXT NOT NULL
);
INSERT INTO "matches" VALUES('d2p5t145ejmkt9bm','paper_soccer',1,1,1,1.79867655016592812538e+09,1.79867655017246317863e+09,'finished','win',0,NULL,'own goal','{"id":1,"name":"Room 1","key":null,"venue":"xmlbot/paper_soccer/automatic","policy":"automatic"}','{"options":{"width":10,"height":8,"goal":2},"state":{"ball":[0,0],"path":[],"used":{}},"seed":"2e33f0ca7fd7179e576fb70f72a9743c","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5t147tmhao1gp','maze',1,0,1,1.79867655017534971237e+09,1.79867655017623567581e+09,'finished','win',1,NULL,'','{"id":2,"name":"Room 2","key":null,"venue":"superlab/maze/hosted","policy":"hosted"}','{"options":{"map_width":null},"state":{"map":0,"course":null,"positions":{}},"seed":"67e319164b17b6d760964b1175aa1ee0","seat_count":2,"playing":[0,1],"on_turn":[0,1],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5t148uf2rm18f','coin_race',1,0,1,1.79867655017998290062e+09,1.79867655018660593033e+09,'finished','score',1,'[0, 1]','','{"id":3,"name":"Room 3","key":null,"venue":"objectpackets/coin_race/open","policy":"open"}','{"options":{},"state":{"scores":{},"colours":{"0":[0.875,0.4375,0.625,1.0]},"positions":{},"entities":{}},"seed":"ccac6a30aee8ac74ad32e00067020150","seat_count":1,"playing":[0],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5t14ulhcclqnc','gomoku',1,1,1,1.7986765502666041851e+09,1.7986765502715959549e+09,'finished','resigned',0,NULL,'','{"id":4,"name":"Room 4","key":null,"venue":"gomokujson/gomoku/ready-up","policy":"ready-up"}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]},"last":null},"seed":"1267c530511922ee5b6733b64c0d2565","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5t1509kp73cki','gomoku',1,1,1,1.79867655027323794365e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":4,"name":"Room 4","key":null,"venue":"gomokujson/gomoku/ready-up","policy":"ready-up"}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]},"last":null},"seed":"de16c7b0df34029875b5afa14ef4c932","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('format','1');
INSERT INTO "meta" VALUES('announcement','Finals at noon');
CREATE TABLE seats (
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    account BIGINT,
    protocol TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    PRIMARY KEY (match_id, seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES('d2p5t145ejmkt9bm',0,'guest-68002a3c43316bfb','Żółw <&>',NULL,'xmlbot','84c5f3920bd8431eccdc5981b1884851b155b642d7298b5889ab5d964516812a');
INSERT INTO "seats" VALUES('d2p5t145ejmkt9bm',1,'guest-291e2fe743b6445d','other',NULL,'xmlbot','3eaa17becaf53dd5397a6b29f988700753a9cc31da42565f586624ab92d175ff');
INSERT INTO "seats" VALUES('d2p5t147tmhao1gp',0,'guest-0dea92be89763f8d','admin',NULL,'superlab','995268429e3dd08fac426ba566226de69c8222aaf9568fda15e76571fda39660');
INSERT INTO "seats" VALUES('d2p5t147tmhao1gp',1,'guest-f05dc51f086b1d8a','racer',NULL,'superlab','c1c554b201687e3b7e864db959258ec31bbdc1cb0c322181d2ba9c927f437c2b');
INSERT INTO "seats" VALUES('d2p5t148uf2rm18f',0,'guest-c52b27d8eb164fd0','🐢',NULL,'objectpackets','1da758d79a818c174faf70948e6508074d69ae975d4a1ecb3f3714518f667f17');
INSERT INTO "seats" VALUES('d2p5t148uf2rm18f',1,'guest-082b54ec81588c47','late',NULL,'objectpackets','a2729a0859c904628f07acd91a08fb9dac4310c9b039d7cbb2f9b21bda2a0af8');
INSERT INTO "seats" VALUES('d2p5t14ulhcclqnc',0,'account-1','Tõnu',1,'gomokujson','93c9e50919838b48c1e00914916598c3c20e5691b073938d30e4bf35d306bea3');
INSERT INTO "seats" VALUES('d2p5t14ulhcclqnc',1,'account-2','玩家1',2,'gomokujson','9395e0729a6309cf303823aba783c6460119c8a1d84122c6dafafd530b5a76a4');
INSERT INTO "seats" VALUES('d2p5t1509kp73cki',0,'account-2','玩家1',2,'gomokujson','9395e0729a6309cf303823aba783c6460119c8a1d84122c6dafafd530b5a76a4');
INSERT INTO "seats" VALUES('d2p5t1509kp73cki',1,'account-1','Tõnu',1,'gomokujson','93c9e50919838b48c1e00914916598c3c20e5691b073938d30e4bf35d306bea3');
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION
) WITHOUT ROWID;
INSERT INTO "tokens" VALUES('7c9fe2eb535d5ec4bdbb8d5abaa1f5fc28e47eb265dfff0b88524c0159d8bd42',1,1.79876295022599601746e+09);
INSERT INTO "tokens" VALUES('8f6b7c8f12651cb5879b4d78ff3ce23d3a4999e72383ea084ccb941c58276285',2,1.79876295026240205765e+09);
CREATE INDEX tokens_by_account ON tokens (account);
CREATE INDEX running_matches ON matches (id) WHERE status = 'running';
CREATE INDEX matches_by_end ON matches (ended_at);
CREATE INDEX seats_by_account ON seats (account) WHERE account IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('accounts',2);
COMMIT;
