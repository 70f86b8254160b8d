package pack

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/output"
)

// Unpacked is the directory that holds an archive's contents.
type Unpacked string

// Recording returns the path of the recording.
func (u Unpacked) Recording() string { return filepath.Join(string(u), recordingName) }

// Options returns options under which the archive's files are found. Directories that the user named are still
// searched, and the rest of this machine only for files that a build id or a checksum vouches for.
func (u Unpacked) Options(opts load.Options) load.Options {
	if opts.Symfs != "" {
		dir, _ := locate.SplitSymfs(opts.Symfs)
		opts.DebugDirs = append([]string{dir, filepath.Join(dir, "usr/lib/debug")}, opts.DebugDirs...)
	}
	opts.Symfs = filepath.Join(string(u), symfsName)
	opts.BuildIDDir = filepath.Join(string(u), cacheName)
	opts.Foreign = true
	kallsyms := filepath.Join(string(u), kallsymsName)
	if _, err := os.Stat(kallsyms); err == nil && opts.Kernel.Kallsyms == "" {
		opts.Kernel.Kallsyms = kallsyms
	}
	return opts
}

const (
	// An archive may unpack to anyExpansion, and maxExpansion times its size beyond that. Recordings shrink at
	// most some fiftyfold, and binaries fivefold.
	anyExpansion = 256 << 20
	maxExpansion = 1000
	// entryCost is what each directory in a member's name counts for, so that empty files have a limit too.
	entryCost = 4096
	// keepFor is how long an unpacked archive stays after its last use.
	keepFor = 7 * 24 * time.Hour
)

// Open unpacks an archive into the user's cache directory, unless it is there from an earlier run. For a user who
// has none, it is unpacked for this run only.
func Open(path string, progress Progress) (Unpacked, error) {
	counted := new(meter)
	r, err := openReader(path, counted)
	if err != nil {
		return "", err
	}
	defer r.close()
	counted.total, counted.progress = r.info.Size(), progress

	dir, err := r.unpack(fingerprint(path, r.info))
	if err != nil {
		return "", fmt.Errorf("cannot unpack %s: %w", path, err)
	}
	return Unpacked(dir), nil
}

// fingerprint names one state of a file. Nothing in the archive has a say, so none can pose as another.
func fingerprint(path string, info fs.FileInfo) string {
	path, _ = filepath.Abs(path)
	sum := sha256.Sum256(fmt.Appendln(nil, path, info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()))
	return fmt.Sprintf("%x", sum[:12])
}

// prune removes what has gone unused, and what interrupted runs left. At worst it stays for the next run.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

// unpack returns the directory of the archive, which it makes whole or not at all.
func (r *reader) unpack(name string) (string, error) {
	home, err := os.UserCacheDir()
	cache := filepath.Join(home, "hotasm", "archives")
	if err != nil || os.MkdirAll(cache, 0o700) != nil {
		dir, err := r.unpackFor(filepath.Join(os.TempDir(), name))
		if err != nil {
			return "", err
		}
		return dir.Name(), nil
	}
	path := filepath.Join(cache, name)
	if now := time.Now(); os.Chtimes(path, now, now) == nil {
		return path, nil
	}
	prune(cache)
	dir, err := r.unpackFor(path)
	if err != nil {
		return "", err
	}
	defer dir.Discard()
	// Another run may have got there first.
	if err := dir.Commit(); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return path, nil
}

// unpackFor fills a directory that is to become path.
func (r *reader) unpackFor(path string) (*output.Dir, error) {
	dir, err := output.NewDir(path)
	if err != nil {
		return nil, err
	}
	if err := r.unpackInto(dir.Root); err != nil {
		dir.Discard()
		if _, local := errors.AsType[*fs.PathError](err); !local {
			err = fmt.Errorf("%w; get a whole copy, or pack it again", err)
		}
		return nil, err
	}
	return dir, nil
}

// unpackInto writes only regular files. With no links among them, a local name cannot lead out of the directory.
func (r *reader) unpackInto(dir *os.Root) error {
	room := anyExpansion + maxExpansion*r.info.Size()
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			// The stream's checksum is at its end.
			_, err = io.CopyN(io.Discard, r.decompressor, anyExpansion)
			if errors.Is(err, io.EOF) {
				return nil
			}
		}
		switch {
		case err != nil:
			return err
		case header == nil:
			return errors.New("it goes on after its last member")
		case !filepath.IsLocal(header.Name):
			return fmt.Errorf("its member %q leads outside it", header.Name)
		case header.Typeflag == tar.TypeDir:
			continue
		case header.Typeflag != tar.TypeReg:
			return fmt.Errorf("its member %q is not a regular file", header.Name)
		}
		room -= entryCost * int64(1+strings.Count(header.Name, "/"))
		if header.Size > room {
			return fmt.Errorf("it would grow more than %d times", maxExpansion)
		}
		room -= header.Size
		if err := extract(dir, filepath.Clean(header.Name), r, header.ModTime); err != nil {
			return err
		}
	}
}

func extract(dir *os.Root, path string, content io.Reader, modTime time.Time) error {
	if err := dir.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := dir.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), dir.Chtimes(path, time.Time{}, modTime))
}
