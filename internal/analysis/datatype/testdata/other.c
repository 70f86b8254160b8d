struct leaf { int id; long hits; };
struct pair { long key; struct leaf *value; int spare; };
struct hidden { long first, second; } secret;
struct twin { long there; };

struct leaf elsewhere;
__thread struct leaf far_mine;

struct leaf *make_leaf(int i) { return i ? &elsewhere : 0; }
struct pair *make_pair(int i) { return (struct pair *)(long)i; }
void *make_void(int i) { return (void *)(long)i; }
void use(void *p) {}
void *__tls_get_addr(void *p) { return p; }

// want: struct twin.there
long other_tag(struct twin *t) { return t->there; }
