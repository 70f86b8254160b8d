package locate

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/parallel"
)

// debuginfod is a client of the servers in DEBUGINFOD_URLS. It shares its cache and its settings with elfutils'.
type debuginfod struct {
	servers  []*server
	cache    string
	stall    time.Duration // the longest that stallBytes may take to arrive
	maxTime  time.Duration // zero for no limit
	maxSize  int64
	progress func(what string, done, total int64)
	answers  parallel.Memo[request, answer]
}

type answer struct {
	path string
	err  error
}

type server struct {
	url string
	// failure is set once the server cannot be reached, so that a run waits for it once and not for each file.
	failure atomic.Pointer[error]
}

// artifact is a kind of file, as URLs and the cache name it.
type artifact string

const (
	executable artifact = "executable"
	debugInfo  artifact = "debuginfo"
	source     artifact = "source"
)

type request struct {
	id   elf.BuildID
	kind artifact
	path string // of a source file
}

// elfutils' defaults, and a limit where it has none.
const (
	defaultStall   = 90 * time.Second
	stallBytes     = 100 << 10
	defaultMissFor = 600 * time.Second
	defaultMaxSize = 32 << 30
)

func newDebuginfod(progress func(string, int64, int64)) *debuginfod {
	urls := strings.Fields(os.Getenv("DEBUGINFOD_URLS"))
	if len(urls) == 0 {
		return nil
	}
	setting := func(name string) int64 {
		n, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
		return max(0, n)
	}
	d := &debuginfod{
		cache:    debuginfodCache(),
		stall:    cmp.Or(time.Duration(setting("DEBUGINFOD_TIMEOUT"))*time.Second, defaultStall),
		maxTime:  time.Duration(setting("DEBUGINFOD_MAXTIME")) * time.Second,
		maxSize:  cmp.Or(setting("DEBUGINFOD_MAXSIZE"), defaultMaxSize),
		progress: progress,
	}
	if progress == nil {
		d.progress = func(string, int64, int64) {}
	}
	for _, u := range urls {
		if !strings.Contains(u, "://") {
			u = "http://" + u
		}
		d.servers = append(d.servers, &server{url: strings.TrimRight(u, "/")})
	}
	return d
}

func debuginfodCache() string {
	if dir := os.Getenv("DEBUGINFOD_CACHE_PATH"); dir != "" {
		return dir
	}
	old := under(os.Getenv("HOME"), ".debuginfod_client_cache")
	if _, err := os.Stat(old); err == nil {
		return old
	}
	dir, _ := os.UserCacheDir()
	return under(dir, "debuginfod_client")
}

func (r request) urlPath() string {
	path := url.URL{Path: "/buildid/" + string(r.id) + "/" + string(r.kind) + r.path}
	// Servers take a bare plus for a space.
	return strings.ReplaceAll(path.EscapedPath(), "+", "%2B")
}

func (r request) cacheName() string {
	const longest = 200 // leaves room for a temporary file's suffix
	name := string(r.kind) + strings.NewReplacer("/", "##", "#", "#_").Replace(r.path)
	if len(name) > longest {
		name = fmt.Sprintf("%s-%x-%s", r.kind, sha256.Sum256([]byte(r.path)), name[len(name)-longest/2:])
	}
	return filepath.Join(string(r.id), name)
}

// fetch returns the path of a file in the cache, or "" if no server has it. Only what passes check gets there.
func (d *debuginfod) fetch(r request, check func(path string) error) (string, error) {
	a := d.answers.Get(r, func() answer {
		path, err := d.fetchOnce(r, check)
		return answer{path, err}
	})
	return a.path, a.err
}

func (d *debuginfod) fetchOnce(r request, check func(path string) error) (string, error) {
	if d.cache == "" {
		return "", errors.New("debuginfod needs a cache directory: set DEBUGINFOD_CACHE_PATH or HOME")
	}
	path := filepath.Join(d.cache, r.cacheName())
	if info, err := os.Stat(path); err == nil {
		// An empty file stands for a miss.
		if info.Size() == 0 && time.Since(info.ModTime()) < d.missFor() {
			return "", nil
		}
		if info.Size() > 0 && check(path) == nil {
			return path, nil
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("debuginfod's cache: %w", err)
	}
	var failures error
	for _, s := range d.servers {
		err := d.download(s, r, path, check)
		if err == nil {
			return path, nil
		}
		if !errors.Is(err, errNotServed) {
			failures = join(failures, fmt.Errorf("debuginfod at %s: %w", s, err))
		}
	}
	if failures == nil {
		_ = writeFile(path, strings.NewReader(""), time.Now()) // at worst, the servers are asked again
	}
	return "", failures
}

// missFor returns how long a miss is remembered.
func (d *debuginfod) missFor() time.Duration {
	text, _ := os.ReadFile(filepath.Join(d.cache, "cache_miss_s"))
	seconds, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return defaultMissFor
	}
	return time.Duration(seconds) * time.Second
}

// String returns the server's address without its password.
func (s *server) String() string {
	u, err := url.Parse(s.url)
	if err != nil {
		return "an address in DEBUGINFOD_URLS"
	}
	return u.Redacted()
}
