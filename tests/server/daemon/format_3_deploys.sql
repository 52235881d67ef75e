-- [["edited", "idle", 1, "d2poueeijt5jqu85", ["a2395ab1988e8456149f5e601fef9911", "31ef2e173867f550214b7423d2cbf6d5"]], ["kept", "idle", 2, "d2poueemisphtg99", ["888d9b09f94243b75f9cedc8d37f8345", "94b9e075c0f460d435e181bba3e4d4a8"]], ["upgraded", "idle", 3, "d2poueeqnef1quai", ["c3329b8300ef6fe9b3ae9f5fde3604a6", "0b02d237dae5ae27cacad9636d376bca"]], ["newer", "idle", 4, "d2poueetki30pqst", ["28969c64f291835cb9f28d754dabc696", "a21a802828dad4c9e5f394e67268d115"]], ["gone", "idle", 5, "d2pouef0iscof638", ["6d780b53b4898edcf56bdf47689809a6", "964103e8246143b7049ce2b441576b75"]], ["edited", "in memory", 6, "d2pouef30ns0pmhn", ["f8649767b67ec54084283810516e4590", "1e4d5bf5037c980a48f817e09c4ba8bc"]], ["kept", "in memory", 7, "d2pouef5c8en2cn9", ["0974becf8b28652d10cff7ca70042a8b", "c5bd5fd99eda0291c0bd0d6feea12a51"]], ["upgraded", "in memory", 8, "d2pouef8qqkcjqs6", ["dd0830fd029add85fb5757f0a54d726d", "d0286ed0f4c975162cc506f72bdc8ff3"]], ["newer", "in memory", 9, "d2pouefbril1ngtp", ["74bcc5a8271067589bd4171da8482f76", "291bf473668416e65aac168b850edb46"]], ["gone", "in memory", 10, "d2poueff9f18vnfo", ["e0d60cdee01a9aab0a3bb289b1e0a6a7", "e30b534bc66368cd7b221392ecafcb64"]], ["edited", "past a snapshot", 11, "d2pouefivg10ovrq", ["3b34006b83fdd957d6b9187362dfaedb", "65ad06d9e32385cc6c747c6819ae6229"]], ["kept", "past a snapshot", 12, "d2pouefnf819lnb8", ["fe37fe6e4d4a71d2f3b44efc85d8c73c", "66ec0fb9d39a4dd9b7d437ddc4ef6d9b"]], ["upgraded", "past a snapshot", 13, "d2pouefrahc6v7js", ["5a8a80300c94cec5365e1c42842d3291", "6a1e0d311f8957cbc3978f9c404c9bb2"]], ["newer", "past a snapshot", 14, "d2pouefvaq3jrtup", ["09dd04242346fbe98a1143a0d7d53663", "126d9a8b72d5080ef029eb37c496e062"]], ["gone", "past a snapshot", 15, "d2poueg4nv59kanb", ["602ecfb8670b151b47676e2306606094", "609eb810c64708f989f652c7af35770f"]]]
BEGIN TRANSACTION;
CREATE TABLE account_changes (
    account BIGINT PRIMARY KEY,
    position BIGINT NOT NULL UNIQUE
);
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    name_key TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE batches (size INTEGER PRIMARY KEY, entries TEXT NOT NULL);
INSERT INTO "batches" VALUES(170,'d2poueeijt5jqu85 0 {"at":2,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(340,'d2poueeijt5jqu85 1 {"at":3,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(510,'d2poueemisphtg99 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(680,'d2poueemisphtg99 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(850,'d2poueeqnef1quai 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1020,'d2poueeqnef1quai 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1190,'d2poueetki30pqst 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1360,'d2poueetki30pqst 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1530,'d2pouef0iscof638 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1700,'d2pouef0iscof638 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(1870,'d2pouef30ns0pmhn 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2040,'d2pouef30ns0pmhn 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2210,'d2pouef5c8en2cn9 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2380,'d2pouef5c8en2cn9 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2550,'d2pouef8qqkcjqs6 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2720,'d2pouef8qqkcjqs6 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(2890,'d2pouefbril1ngtp 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3060,'d2pouefbril1ngtp 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3230,'d2poueff9f18vnfo 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3400,'d2poueff9f18vnfo 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3570,'d2pouefivg10ovrq 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3740,'d2pouefivg10ovrq 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(3910,'d2pouefivg10ovrq 2 {"at":3,"seat":0,"actions":[{"name":"add","args":{"number":3}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4080,'d2pouefivg10ovrq 3 {"at":4,"seat":1,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4250,'d2pouefivg10ovrq 4 {"at":5,"seat":0,"actions":[{"name":"add","args":{"number":5}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4420,'d2pouefivg10ovrq 5 {"at":6,"seat":1,"actions":[{"name":"add","args":{"number":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4590,'d2pouefnf819lnb8 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4760,'d2pouefnf819lnb8 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(4930,'d2pouefnf819lnb8 2 {"at":3,"seat":0,"actions":[{"name":"add","args":{"number":3}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5100,'d2pouefnf819lnb8 3 {"at":4,"seat":1,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5270,'d2pouefnf819lnb8 4 {"at":5,"seat":0,"actions":[{"name":"add","args":{"number":5}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5440,'d2pouefnf819lnb8 5 {"at":6,"seat":1,"actions":[{"name":"add","args":{"number":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5610,'d2pouefrahc6v7js 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5780,'d2pouefrahc6v7js 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(5950,'d2pouefrahc6v7js 2 {"at":3,"seat":0,"actions":[{"name":"add","args":{"number":3}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6120,'d2pouefrahc6v7js 3 {"at":4,"seat":1,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6290,'d2pouefrahc6v7js 4 {"at":5,"seat":0,"actions":[{"name":"add","args":{"number":5}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6460,'d2pouefrahc6v7js 5 {"at":5,"seat":1,"actions":[{"name":"add","args":{"number":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6630,'d2pouefvaq3jrtup 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6800,'d2pouefvaq3jrtup 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(6970,'d2pouefvaq3jrtup 2 {"at":3,"seat":0,"actions":[{"name":"add","args":{"number":3}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7140,'d2pouefvaq3jrtup 3 {"at":4,"seat":1,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7310,'d2pouefvaq3jrtup 4 {"at":5,"seat":0,"actions":[{"name":"add","args":{"number":5}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7480,'d2pouefvaq3jrtup 5 {"at":5,"seat":1,"actions":[{"name":"add","args":{"number":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7650,'d2poueg4nv59kanb 0 {"at":1,"seat":0,"actions":[{"name":"add","args":{"number":1}}],"ms":1,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7820,'d2poueg4nv59kanb 1 {"at":2,"seat":1,"actions":[{"name":"add","args":{"number":2}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(7990,'d2poueg4nv59kanb 2 {"at":3,"seat":0,"actions":[{"name":"add","args":{"number":3}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(8160,'d2poueg4nv59kanb 3 {"at":4,"seat":1,"actions":[{"name":"add","args":{"number":4}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(8330,'d2poueg4nv59kanb 4 {"at":5,"seat":0,"actions":[{"name":"add","args":{"number":5}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
INSERT INTO "batches" VALUES(8500,'d2poueg4nv59kanb 5 {"at":6,"seat":1,"actions":[{"name":"add","args":{"number":6}}],"ms":0,"ends_turn":true,"transient":false,"secret":false,"kind":"acted","hidden":false}');
CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);
INSERT INTO "counters" VALUES('rooms',201);
INSERT INTO "counters" VALUES('observer ratings',15);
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
INSERT INTO "idle_rooms" VALUES(1,'d2poueeijt5jqu85',2.91644700003816925715e-02,86400.03281957,'12ca17');
INSERT INTO "idle_rooms" VALUES(2,'d2poueemisphtg99',4.50916600005657475236e-02,86400.04808624,'12ca17');
INSERT INTO "idle_rooms" VALUES(3,'d2poueeqnef1quai',6.12261000006766309411e-02,86400.06431381,'12ca17');
INSERT INTO "idle_rooms" VALUES(4,'d2poueetki30pqst',7.31555400008074840912e-02,86400.07627246,'12ca17');
INSERT INTO "idle_rooms" VALUES(5,'d2pouef0iscof638',8.4551419999930654825e-02,86400.08733453,'12ca17');
CREATE TABLE idle_seats (
    room BIGINT NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    is_on_turn INTEGER NOT NULL,
    PRIMARY KEY (room, seat)
) WITHOUT ROWID;
INSERT INTO "idle_seats" VALUES(1,0,'guest-a47c441ea421f1a4','345671a8d4da20a5a2609fe1aec77af4928267f8864904d85c474ccde0b253c1',1);
INSERT INTO "idle_seats" VALUES(1,1,'guest-d77c5b99a548b74a','9bcd6eafb2e5effaf4700798c3974aa9a204236152ce475e9bd7f57a584a51bb',0);
INSERT INTO "idle_seats" VALUES(2,0,'guest-67e2603ad44cd799','a42b6ca3273521948f6e26935b6c150065e3fde2cf2e27e01304f19291d56e10',1);
INSERT INTO "idle_seats" VALUES(2,1,'guest-7ee31b37cf86cd1b','3b18cc8a00e7a30db8e012d34001952a5fc205a234dce74759c43b43adcdd840',0);
INSERT INTO "idle_seats" VALUES(3,0,'guest-17618354c59575a1','82119f0c446aa3b5847752861b0cc0234039e88f315b0dbe892d003c2eb0f80e',1);
INSERT INTO "idle_seats" VALUES(3,1,'guest-2545f0596015d2ce','edfac9ece61d997bd30135599a19b27787a472a85686ce3bcdb42c537f650744',0);
INSERT INTO "idle_seats" VALUES(4,0,'guest-87dfab304c69f3d7','04cf79549f0311dc604786b790d45ef84b09079f65819eb7f6e8f8b2c2812cb0',1);
INSERT INTO "idle_seats" VALUES(4,1,'guest-6ccc9ffeac71c720','9a9feb8285083867cd4be89b2108596d44fa46b3af00f73241566a5df1072b9e',0);
INSERT INTO "idle_seats" VALUES(5,0,'guest-c8882dd3d4eece91','a5124d6a76acaa6d28de40911c731dac49a027fe91fd5cabe0ea7d3acdb8bcbf',1);
INSERT INTO "idle_seats" VALUES(5,1,'guest-419c73eab9f8396e','00dfeed5f0d719a03f23b0df0cdfc3ddd8d306dfcf242b75099baf7f122b4b61',0);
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
INSERT INTO "matches" VALUES('d2poueeijt5jqu85','edited',1,1,1,1.79875642759426212311e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":1,"name":"Room 1","key":null,"venue":"web/edited/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":86400.0}}','{"options":{},"state":{"added":[]},"seed":"4f5c90eb043cc14d3aac61a69d922cdd","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":86400.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,1,'12ca17');
INSERT INTO "matches" VALUES('d2poueemisphtg99','kept',1,1,1,1.79875642761048483849e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":2,"name":"Room 2","key":null,"venue":"web/kept/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":86400.0}}','{"options":{},"state":{"added":[]},"seed":"58c711ed395c2234749574f66d45302a","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":86400.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,2,'12ca17');
INSERT INTO "matches" VALUES('d2poueeqnef1quai','upgraded',1,1,1,1.79875642762665128708e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":3,"name":"Room 3","key":null,"venue":"web/upgraded/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":86400.0}}','{"options":{},"state":{"added":[]},"seed":"83795d12e49f8d8660b9453ed78189e1","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":86400.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,3,'12ca17');
INSERT INTO "matches" VALUES('d2poueetki30pqst','newer',1,1,1,1.79875642763900327682e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":4,"name":"Room 4","key":null,"venue":"web/newer/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":86400.0}}','{"options":{},"state":{"added":[]},"seed":"801ed679c49569b8750a851d14afa0d6","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":86400.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,4,'12ca17');
INSERT INTO "matches" VALUES('d2pouef0iscof638','gone',1,1,1,1.79875642765049362183e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":5,"name":"Room 5","key":null,"venue":"web/gone/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":{"bank":null,"increment":0.0,"per_move":86400.0}}','{"options":{},"state":{"added":[]},"seed":"eb1754c02f53b271003d3546bde0feaf","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":86400.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,5,'12ca17');
INSERT INTO "matches" VALUES('d2pouef30ns0pmhn','edited',1,1,1,1.79875642766012358665e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":6,"name":"Room 6","key":null,"venue":"web/edited/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"498d7087a983c302720af34b2f6e9dc8","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,6,'12ca17');
INSERT INTO "matches" VALUES('d2pouef5c8en2cn9','kept',1,1,1,1.79875642766945290565e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":7,"name":"Room 7","key":null,"venue":"web/kept/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"46892087dda9f5e4cd217512b97c5219","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,7,'12ca17');
INSERT INTO "matches" VALUES('d2pouef8qqkcjqs6','upgraded',1,1,1,1.79875642768371295929e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":8,"name":"Room 8","key":null,"venue":"web/upgraded/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"da9b8c5b767c6b95fde238301649e521","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,8,'12ca17');
INSERT INTO "matches" VALUES('d2pouefbril1ngtp','newer',1,1,1,1.79875642769557499886e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":9,"name":"Room 9","key":null,"venue":"web/newer/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"ef0c3868826cda4a9bc72a5cc843c522","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,9,'12ca17');
INSERT INTO "matches" VALUES('d2poueff9f18vnfo','gone',1,1,1,1.79875642770993256569e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":10,"name":"Room 10","key":null,"venue":"web/gone/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"06e0202f6e263dcc0871a0b650c6a2f6","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,10,'12ca17');
INSERT INTO "matches" VALUES('d2pouefivg10ovrq','edited',1,1,1,1.7987564277238676548e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":11,"name":"Room 11","key":null,"venue":"web/edited/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"41a62e3707999a0101174776d8a89408","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,11,'12ca17');
INSERT INTO "matches" VALUES('d2pouefnf819lnb8','kept',1,1,1,1.7987564277416241169e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":12,"name":"Room 12","key":null,"venue":"web/kept/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"7083bc55f6348947f0faf03a78a8f84f","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,12,'12ca17');
INSERT INTO "matches" VALUES('d2pouefrahc6v7js','upgraded',1,1,1,1.79875642775740408897e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":13,"name":"Room 13","key":null,"venue":"web/upgraded/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"cc164564cfd9d2e7f281ddb45c833696","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,13,'12ca17');
INSERT INTO "matches" VALUES('d2pouefvaq3jrtup','newer',1,1,1,1.79875642777394032478e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":14,"name":"Room 14","key":null,"venue":"web/newer/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"4d4d639d5bf4c2f69c2895c3f2587dc1","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,14,'12ca17');
INSERT INTO "matches" VALUES('d2poueg4nv59kanb','gone',1,1,1,1.79875642779452323914e+09,NULL,'running',NULL,NULL,NULL,NULL,'{"id":15,"name":"Room 15","key":null,"venue":"web/gone/ready-up","policy":"ready-up","reserved":false,"choices":{},"time_control":null}','{"options":{},"state":{"added":[]},"seed":"57957e462345b681db7b54fabb57977f","seat_count":2,"playing":[0,1],"on_turn":[0],"used_chance":false,"lasting":null,"edition":2,"time_control":{"bank":null,"increment":0.0,"per_move":300.0},"timers":[],"is_turn_secret":false,"seat_times":[]}',NULL,15,'12ca17');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('format','3');
CREATE TABLE milestones (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    match_id TEXT NOT NULL,
    kind TEXT NOT NULL
);
INSERT INTO "milestones" VALUES(1,'d2poueeijt5jqu85','turn 0');
INSERT INTO "milestones" VALUES(2,'d2poueeijt5jqu85','turn 1');
INSERT INTO "milestones" VALUES(3,'d2poueeijt5jqu85','turn 0');
INSERT INTO "milestones" VALUES(4,'d2poueemisphtg99','turn 0');
INSERT INTO "milestones" VALUES(5,'d2poueemisphtg99','turn 1');
INSERT INTO "milestones" VALUES(6,'d2poueemisphtg99','turn 0');
INSERT INTO "milestones" VALUES(7,'d2poueeqnef1quai','turn 0');
INSERT INTO "milestones" VALUES(8,'d2poueeqnef1quai','turn 1');
INSERT INTO "milestones" VALUES(9,'d2poueeqnef1quai','turn 0');
INSERT INTO "milestones" VALUES(10,'d2poueetki30pqst','turn 0');
INSERT INTO "milestones" VALUES(11,'d2poueetki30pqst','turn 1');
INSERT INTO "milestones" VALUES(12,'d2poueetki30pqst','turn 0');
INSERT INTO "milestones" VALUES(13,'d2pouef0iscof638','turn 0');
INSERT INTO "milestones" VALUES(14,'d2pouef0iscof638','turn 1');
INSERT INTO "milestones" VALUES(15,'d2pouef0iscof638','turn 0');
CREATE TABLE name_parts (
    part TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (part, name)
) WITHOUT ROWID;
INSERT INTO "name_parts" VALUES('a','a');
INSERT INTO "name_parts" VALUES('b','b');
CREATE TABLE progress (
    match_id TEXT PRIMARY KEY,
    node BIGINT NOT NULL,
    began DOUBLE PRECISION,
    at BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    checked INTEGER,
    digest TEXT
) WITHOUT ROWID;
INSERT INTO "progress" VALUES('d2poueeijt5jqu85',-1,2.88327200005369377322e-02,1006,'c1d2d46f141595c1',2,'0a794bee3048ec5c');
INSERT INTO "progress" VALUES('d2poueemisphtg99',-1,4.50298800005839439109e-02,1006,'97688661e83aad3e',2,'0a794bee3048ec5c');
INSERT INTO "progress" VALUES('d2poueeqnef1quai',-1,6.12033200004589161836e-02,1005,'d8359256ea5409cc',2,'0a794bee3048ec5c');
INSERT INTO "progress" VALUES('d2poueetki30pqst',-1,7.35501200006183353253e-02,1005,'48c2054b862d0e7f',2,'0a794bee3048ec5c');
INSERT INTO "progress" VALUES('d2pouef0iscof638',-1,8.50410100001681712456e-02,1003,'da1d3d0da3918495',2,'0a794bee3048ec5c');
INSERT INTO "progress" VALUES('d2pouef30ns0pmhn',0,9.46667900007014395669e-02,0,'c1d2d46f141595c1',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouef5c8en2cn9',0,1.03998810000121011399e-01,0,'97688661e83aad3e',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouef8qqkcjqs6',0,1.18261080000593210571e-01,0,'d8359256ea5409cc',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouefbril1ngtp',0,1.30120350000652251765e-01,0,'48c2054b862d0e7f',NULL,NULL);
INSERT INTO "progress" VALUES('d2poueff9f18vnfo',0,1.44480540000586188398e-01,0,'da1d3d0da3918495',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouefivg10ovrq',0,1.58415590000004158355e-01,0,'c1d2d46f141595c1',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouefnf819lnb8',0,1.76173560000279394444e-01,0,'97688661e83aad3e',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouefrahc6v7js',0,1.91943190000529284589e-01,0,'d8359256ea5409cc',NULL,NULL);
INSERT INTO "progress" VALUES('d2pouefvaq3jrtup',0,2.08486370000173337758e-01,0,'48c2054b862d0e7f',NULL,NULL);
INSERT INTO "progress" VALUES('d2poueg4nv59kanb',0,2.29074790000595385209e-01,0,'da1d3d0da3918495',NULL,NULL);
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
INSERT INTO "seats" VALUES('d2poueeijt5jqu85',0,'guest-a47c441ea421f1a4','A',NULL,'native','345671a8d4da20a5a2609fe1aec77af4928267f8864904d85c474ccde0b253c1',0,'a');
INSERT INTO "seats" VALUES('d2poueeijt5jqu85',1,'guest-d77c5b99a548b74a','B',NULL,'native','9bcd6eafb2e5effaf4700798c3974aa9a204236152ce475e9bd7f57a584a51bb',0,'b');
INSERT INTO "seats" VALUES('d2poueemisphtg99',0,'guest-67e2603ad44cd799','A',NULL,'native','a42b6ca3273521948f6e26935b6c150065e3fde2cf2e27e01304f19291d56e10',0,'a');
INSERT INTO "seats" VALUES('d2poueemisphtg99',1,'guest-7ee31b37cf86cd1b','B',NULL,'native','3b18cc8a00e7a30db8e012d34001952a5fc205a234dce74759c43b43adcdd840',0,'b');
INSERT INTO "seats" VALUES('d2poueeqnef1quai',0,'guest-17618354c59575a1','A',NULL,'native','82119f0c446aa3b5847752861b0cc0234039e88f315b0dbe892d003c2eb0f80e',0,'a');
INSERT INTO "seats" VALUES('d2poueeqnef1quai',1,'guest-2545f0596015d2ce','B',NULL,'native','edfac9ece61d997bd30135599a19b27787a472a85686ce3bcdb42c537f650744',0,'b');
INSERT INTO "seats" VALUES('d2poueetki30pqst',0,'guest-87dfab304c69f3d7','A',NULL,'native','04cf79549f0311dc604786b790d45ef84b09079f65819eb7f6e8f8b2c2812cb0',0,'a');
INSERT INTO "seats" VALUES('d2poueetki30pqst',1,'guest-6ccc9ffeac71c720','B',NULL,'native','9a9feb8285083867cd4be89b2108596d44fa46b3af00f73241566a5df1072b9e',0,'b');
INSERT INTO "seats" VALUES('d2pouef0iscof638',0,'guest-c8882dd3d4eece91','A',NULL,'native','a5124d6a76acaa6d28de40911c731dac49a027fe91fd5cabe0ea7d3acdb8bcbf',0,'a');
INSERT INTO "seats" VALUES('d2pouef0iscof638',1,'guest-419c73eab9f8396e','B',NULL,'native','00dfeed5f0d719a03f23b0df0cdfc3ddd8d306dfcf242b75099baf7f122b4b61',0,'b');
INSERT INTO "seats" VALUES('d2pouef30ns0pmhn',0,'guest-62d1b68a97f25221','A',NULL,'native','b169c46bf352a918fe9fb40c1695fdd177ac78a76d3db71eb75598fd2462d25b',0,'a');
INSERT INTO "seats" VALUES('d2pouef30ns0pmhn',1,'guest-52166cef0481f66f','B',NULL,'native','beda61a64bd4d0975ee00b4b817d6ff4754b793250f163e5fc4474b0c417b070',0,'b');
INSERT INTO "seats" VALUES('d2pouef5c8en2cn9',0,'guest-475a0bcbc3b7dd25','A',NULL,'native','86d09764950f61aabe6a9c1cbb7d2d5f2fa61c5ef70bb4ad2c2bd72ec9f1cdeb',0,'a');
INSERT INTO "seats" VALUES('d2pouef5c8en2cn9',1,'guest-c1d5154bed44df59','B',NULL,'native','843b16d5646cec6bbdfdd327778bb9adbcb92deb5f38b14d6ffba1da6acb7b72',0,'b');
INSERT INTO "seats" VALUES('d2pouef8qqkcjqs6',0,'guest-a47664ca34422602','A',NULL,'native','ed9c0b517a4628b1998c6c474465eec372db1d17e5d347ec914f836bc0a11443',0,'a');
INSERT INTO "seats" VALUES('d2pouef8qqkcjqs6',1,'guest-4ba987a8ed72e186','B',NULL,'native','960e3a141b82c5aaa703b735513710b5d0776ae34c73982bb7b5c21606b29bae',0,'b');
INSERT INTO "seats" VALUES('d2pouefbril1ngtp',0,'guest-1a208514c71a374f','A',NULL,'native','e4f55ac46be0ff6e445fd30f30762a2984afe7adfc77ef4a54759825865bc616',0,'a');
INSERT INTO "seats" VALUES('d2pouefbril1ngtp',1,'guest-587d83fdaaa7b897','B',NULL,'native','0536764e3c6fd87a045f99cf94d60879557105198a5c6233c1e0be3f48e3df72',0,'b');
INSERT INTO "seats" VALUES('d2poueff9f18vnfo',0,'guest-63f9efec360c0784','A',NULL,'native','3f8951c521eefcca5e5ae9eee9eb86a531820f714626f2921f5ad102f7867742',0,'a');
INSERT INTO "seats" VALUES('d2poueff9f18vnfo',1,'guest-0a0439f5d46275bc','B',NULL,'native','2083173a578d1826a6564f75cd0a4dd9be0f20fced069b67354a0359a9d1a56c',0,'b');
INSERT INTO "seats" VALUES('d2pouefivg10ovrq',0,'guest-4830cf90555eafd0','A',NULL,'native','1d23535b3bc567ff9d6869620ef2cb08925475f5d5aca081614a360f42a7818c',0,'a');
INSERT INTO "seats" VALUES('d2pouefivg10ovrq',1,'guest-b8752007c9ccf16f','B',NULL,'native','d923eb627429e6aba3b87a9af217b70a2643a1d3689e44e7a40ef642cd82b7bd',0,'b');
INSERT INTO "seats" VALUES('d2pouefnf819lnb8',0,'guest-4ac8af3af8e5018e','A',NULL,'native','c42d196ce5f92fc5c0be2ad9787d5f8489bb16f96f616a1ae718d69b6ce041ad',0,'a');
INSERT INTO "seats" VALUES('d2pouefnf819lnb8',1,'guest-2edd22a7e0988258','B',NULL,'native','fd09810f8043170297118af3603789bfb0cdc9fe4a60afa2d51c8d8f57e6d805',0,'b');
INSERT INTO "seats" VALUES('d2pouefrahc6v7js',0,'guest-fa928dfd2d5f87a2','A',NULL,'native','3d78e555ac6f809187d8df24a97475796be11c0c41d6c8d721580b902132bf87',0,'a');
INSERT INTO "seats" VALUES('d2pouefrahc6v7js',1,'guest-ba38f62cea9f2367','B',NULL,'native','9d1128928ad75730f608ebe47fb9611d8f767a7026e6e94f379ea698a1acdb3d',0,'b');
INSERT INTO "seats" VALUES('d2pouefvaq3jrtup',0,'guest-70a90f5950a15eb4','A',NULL,'native','c69849edf81dfae66a5f3165f30ee256d3ee9cabca44844672cd1df2e0a1ba62',0,'a');
INSERT INTO "seats" VALUES('d2pouefvaq3jrtup',1,'guest-41f1b62ed812793a','B',NULL,'native','786e2367a7a308d70671a171c185e17dcd9a4802423f34bca2c7378a6a4bcd00',0,'b');
INSERT INTO "seats" VALUES('d2poueg4nv59kanb',0,'guest-ac3db404b0ac48f7','A',NULL,'native','96badc471b941fa18d0a176e5f77dd23ea21c3b132ec36299e18325dcf49245f',0,'a');
INSERT INTO "seats" VALUES('d2poueg4nv59kanb',1,'guest-953691e82e0693e5','B',NULL,'native','744d6384361dbf03d0cafa722459470b2f1bcbd62970f9312f08b56e32fbff1f',0,'b');
CREATE TABLE snapshots (
    match_id TEXT PRIMARY KEY,
    entries INTEGER NOT NULL,
    position TEXT NOT NULL
);
INSERT INTO "snapshots" VALUES('d2pouefivg10ovrq',4,'{"seat_count":2,"step":4,"transient_draws":0,"turns":4,"now":4,"turn_began":4,"last_tick":0,"is_turn_secret":false,"used_chance":false,"playing":[0,1],"dropped":[],"on_turn":[0],"banks":[],"timers":[],"state":["tuple",["dict","added",["list",1,2,3,4]],null]}');
INSERT INTO "snapshots" VALUES('d2pouefnf819lnb8',4,'{"seat_count":2,"step":4,"transient_draws":0,"turns":4,"now":4,"turn_began":4,"last_tick":0,"is_turn_secret":false,"used_chance":false,"playing":[0,1],"dropped":[],"on_turn":[0],"banks":[],"timers":[],"state":["tuple",["dict","added",["list",1,2,3,4]],null]}');
INSERT INTO "snapshots" VALUES('d2pouefrahc6v7js',4,'{"seat_count":2,"step":4,"transient_draws":0,"turns":4,"now":4,"turn_began":4,"last_tick":0,"is_turn_secret":false,"used_chance":false,"playing":[0,1],"dropped":[],"on_turn":[0],"banks":[],"timers":[],"state":["tuple",["dict","added",["list",1,2,3,4]],null]}');
INSERT INTO "snapshots" VALUES('d2pouefvaq3jrtup',4,'{"seat_count":2,"step":4,"transient_draws":0,"turns":4,"now":4,"turn_began":4,"last_tick":0,"is_turn_secret":false,"used_chance":false,"playing":[0,1],"dropped":[],"on_turn":[0],"banks":[],"timers":[],"state":["tuple",["dict","added",["list",1,2,3,4]],null]}');
INSERT INTO "snapshots" VALUES('d2poueg4nv59kanb',4,'{"seat_count":2,"step":4,"transient_draws":0,"turns":4,"now":4,"turn_began":4,"last_tick":0,"is_turn_secret":false,"used_chance":false,"playing":[0,1],"dropped":[],"on_turn":[0],"banks":[],"timers":[],"state":["tuple",["dict","added",["list",1,2,3,4]],null]}');
CREATE TABLE subjects (
    subject TEXT PRIMARY KEY,
    account BIGINT NOT NULL UNIQUE,
    not_before DOUBLE PRECISION NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE times (node BIGINT PRIMARY KEY, time DOUBLE PRECISION NOT NULL);
INSERT INTO "times" VALUES(0,1.00073998000061692437e+00);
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
INSERT INTO "sqlite_sequence" VALUES('milestones',15);
COMMIT;
