-- A store of format 1, as the daemon wrote it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "accounts" VALUES(1,'Tõnu','$argon2id$v=19$m=19456,t=2,p=1$IegwfpLPC8CyJWHYp3t0Tw$yqkBAZq0hGNPCwjifgZDoSe//Y4Af4DG1ubXxky0hjs',1.79867570212084841728e+09);
INSERT INTO "accounts" VALUES(2,'玩家1','$argon2id$v=19$m=19456,t=2,p=1$wPYm20SBcOcShVYXHemynQ$R+Z9X2mp4zhuQDX6gPTc4Ugg+9/OXve1NXB7afoD6+w',1.79867570215247154236e+09);
CREATE TABLE entries (
    match_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (match_id, number)
) WITHOUT ROWID
;
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',0,'{"at":3,"seat":0,"reason":"The turn ended with the step before it.","step":1,"action":{"name":"step","args":{"direction":6}},"secret":false,"kind":"faulted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',1,'{"at":4,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',2,'{"at":5,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',3,'{"at":6,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',4,'{"at":6,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',5,'{"at":7,"seat":0,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2ck50ilu39',6,'{"at":7,"seat":1,"actions":[{"name":"step","args":{"direction":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2f67obvvit',0,'{"at":1,"seat":1,"actions":[{"name":"move","args":{"x":1,"y":2}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2f67obvvit',1,'{"at":1,"seat":1,"actions":[{"name":"claim_win","args":{}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',0,'{"at":1,"seat":1,"kind":"arrived"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',1,'{"at":2,"seat":1,"actions":[{"name":"paint","args":{"r":0.875,"g":0.4375,"b":0.625,"a":1.0}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',2,'{"at":3,"seat":1,"actions":[{"name":"spawn","args":{"entity":1,"kind":"COIN","x":1.0,"y":2.0,"fx":0.0,"fy":0.0,"flip_x":false}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',3,'{"at":3,"seat":1,"actions":[{"name":"move","args":{"x":1.0,"y":2.0,"fx":0.0,"fy":0.0}}],"ms":0,"ends_turn":true,"transient":true,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',4,'{"at":4,"seat":1,"actions":[{"name":"score","args":{"score":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',5,'{"at":5,"seat":1,"cause":"disconnected","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5mi2g6tvmq4t7',6,'{"at":5,"seat":0,"cause":"disconnected","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5mi337i6r3k4g',0,'{"at":1,"seat":0,"actions":[{"name":"place","args":{"x":0,"y":0}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi337i6r3k4g',1,'{"at":2,"seat":1,"actions":[{"name":"place","args":{"x":1,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi337i6r3k4g',2,'{"at":3,"seat":1,"count":1,"kind":"undone"}');
INSERT INTO "entries" VALUES('d2p5mi337i6r3k4g',3,'{"at":4,"seat":1,"cause":"resigned","kind":"departed"}');
INSERT INTO "entries" VALUES('d2p5mi34jqfcmbsh',0,'{"at":1,"seat":0,"actions":[{"name":"place","args":{"x":0,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
INSERT INTO "entries" VALUES('d2p5mi34jqfcmbsh',1,'{"at":2,"seat":1,"actions":[{"name":"place","args":{"x":1,"y":0}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted"}');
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
INSERT INTO "matches" VALUES('d2p5mi2ck50ilu39','paper_soccer',1,1,1,1.79867570206693768501e+09,1.79867570207429862022e+09,'finished','win',0,NULL,'own goal','{"id":1,"name":"Room 1","key":null,"venue":"xmlbot/paper_soccer/automatic","policy":"automatic"}','{"options":{"width":10,"height":8,"goal":2},"state":{"ball":[0,0],"path":[],"used":{}},"seed":"2fc751840b494a520e060dd67536c272","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5mi2f67obvvit','maze',1,0,1,1.7986757020769071579e+09,1.79867570207775020599e+09,'finished','win',1,NULL,'','{"id":2,"name":"Room 2","key":null,"venue":"superlab/maze/hosted","policy":"hosted"}','{"options":{"map_width":null},"state":{"map":0,"course":null,"positions":{}},"seed":"655832742599a65650fc33315fddcfb6","seat_count":2,"playing":[0,1],"on_turn":[0,1],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5mi2g6tvmq4t7','coin_race',1,0,1,1.79867570208040523529e+09,1.79867570208515071869e+09,'finished','score',1,'[0, 1]','','{"id":3,"name":"Room 3","key":null,"venue":"objectpackets/coin_race/open","policy":"open"}','{"options":{},"state":{"scores":{},"colours":{"0":[0.875,0.4375,0.625,1.0]},"positions":{},"entities":{}},"seed":"05836ad1605c5f1f6c48cfbe821b3789","seat_count":1,"playing":[0],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5mi337i6r3k4g','gomoku',1,1,1,1.7986757021569685936e+09,1.79867570216101551056e+09,'finished','resigned',0,NULL,'','{"id":4,"name":"Room 4","key":null,"venue":"gomokujson/gomoku/ready-up","policy":"ready-up"}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]}},"seed":"943240cca05402c8ba6b8238103ab49d","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
INSERT INTO "matches" VALUES('d2p5mi34jqfcmbsh','gomoku',1,1,1,1.79867570216257858276e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":4,"name":"Room 4","key":null,"venue":"gomokujson/gomoku/ready-up","policy":"ready-up"}','{"options":{"size":15,"exactly_five":false},"state":{"board":{"width":15,"height":15,"cells":[null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null]}},"seed":"d30102847dc630e57140b2b02ac01a79","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false}');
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
INSERT INTO "seats" VALUES('d2p5mi2ck50ilu39',0,'guest-51dddb88e5feb745','Żółw <&>',NULL,'xmlbot','8301ca0734fd1fa6b15b9dc53f3cd6ba3039550a3d8cfa8dbb1eead54d964c86');
INSERT INTO "seats" VALUES('d2p5mi2ck50ilu39',1,'guest-24274a96653ce3e3','other',NULL,'xmlbot','fd2cf39d6a3c4d301b23ba21a61823bc9c7b1f953501cd543722dface8edd5c4');
INSERT INTO "seats" VALUES('d2p5mi2f67obvvit',0,'guest-93e7f3cb77dc13b2','admin',NULL,'superlab','57dcfa6993eb7ec9c97b1ad7d0bafb39d7bcde8416d9bc2a1974ed72b73e95ea');
INSERT INTO "seats" VALUES('d2p5mi2f67obvvit',1,'guest-c3f7fec7e2dc99bb','racer',NULL,'superlab','1f5326bb4a244e4cabf4c27da3290010b61d1f1dd9c3141fe86fab94c2d23bce');
INSERT INTO "seats" VALUES('d2p5mi2g6tvmq4t7',0,'guest-96ac53c95701f1a4','🐢',NULL,'objectpackets','3d2dca979e2ded6d491a62831e2214a382b744901b6672c39591c233822853e8');
INSERT INTO "seats" VALUES('d2p5mi2g6tvmq4t7',1,'guest-33535ccc88c38a50','late',NULL,'objectpackets','a0480ad4c3939b6eb35779661d811093d1b932c0145c98c2df81f9db4b916c5f');
INSERT INTO "seats" VALUES('d2p5mi337i6r3k4g',0,'account-1','Tõnu',1,'gomokujson','32e064fe7cec53e1f91516f5f274c3c1029e25d25976946aa92b1628983f4a08');
INSERT INTO "seats" VALUES('d2p5mi337i6r3k4g',1,'account-2','玩家1',2,'gomokujson','a82816b846cfa7252852c7e39e3b3e1057194a277f949e5ce2f1ac541903d430');
INSERT INTO "seats" VALUES('d2p5mi34jqfcmbsh',0,'account-2','玩家1',2,'gomokujson','a82816b846cfa7252852c7e39e3b3e1057194a277f949e5ce2f1ac541903d430');
INSERT INTO "seats" VALUES('d2p5mi34jqfcmbsh',1,'account-1','Tõnu',1,'gomokujson','32e064fe7cec53e1f91516f5f274c3c1029e25d25976946aa92b1628983f4a08');
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL,
    expires_at DOUBLE PRECISION
) WITHOUT ROWID;
INSERT INTO "tokens" VALUES('2e20f26c855451bc8bdadd66ebfd294509d3d95ea891a0825eb779ec743e259d',1,1.7987621021216917038e+09);
INSERT INTO "tokens" VALUES('8ffab57e426cc44a4f8a641faee7db924a280d9982a1d7d2a5df9df36df9a595',2,1.79876210215311813354e+09);
CREATE INDEX tokens_by_account ON tokens (account);
CREATE INDEX running_matches ON matches (id) WHERE status = 'running';
CREATE INDEX matches_by_end ON matches (ended_at);
CREATE INDEX seats_by_account ON seats (account) WHERE account IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('accounts',2);
COMMIT;
