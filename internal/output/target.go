package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/mapped"
)

const oldSuffix = ".old"

// resolve follows a path to a stream, which it opens, or else to where a file is or would be.
func resolve(path string) (target string, stream *os.File, err error) {
	if path == "-" {
		stream, err = inherited(unix.Stdout)
		return "", stream, err
	}
	// The kernel goes first, since it refuses loops, and links that others have planted in shared directories.
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err
	}
	descriptors, _ := filepath.EvalSymlinks("/proc/self/fd")
	const maxLinks = 40 // the kernel's
	target = path
	for range maxLinks {
		dir, name := filepath.Split(target)
		dir, err = filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", nil, err
		}
		if fd, err := strconv.Atoi(name); err == nil && dir == descriptors {
			stream, err = inherited(fd)
			return "", stream, err
		}
		target = filepath.Join(dir, name)
		next, err := os.Readlink(target)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = dir + "/" + next // Join would cancel a dot-dot against a link before it
		}
		target = next
	}
	if info != nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 {
		stream, err = os.OpenFile(path, os.O_WRONLY|unix.O_NOCTTY, 0)
	}
	return target, stream, err
}

// inherited shares a descriptor that the program was started with, and so its position and its append mode.
// To open it again by name would start from the top of a redirected file.
func inherited(fd int) (*os.File, error) {
	own, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	mode, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil || own&unix.FD_CLOEXEC != 0 || mode&unix.O_ACCMODE == unix.O_RDONLY {
		return nil, fmt.Errorf("descriptor %d is not open for writing", fd)
	}
	shared, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(shared), "/dev/fd/"+strconv.Itoa(fd)), nil
}

// vacancy checks that a file of the kind can take a path, and returns the one that is there, if any.
func (k Kind) vacancy(path string) (fs.FileInfo, error) {
	old, err := k.replaceable(path)
	if err == nil && k.keeps(old) {
		_, err = k.replaceable(path + oldSuffix)
	}
	return old, err
}

// keeps reports whether what an output replaces is to be set aside.
func (k Kind) keeps(old fs.FileInfo) bool {
	return k.Precious && old != nil && (old.IsDir() || old.Size() > 0)
}

// hasOnlyMembers reports whether a directory has the kind's file, and nothing that is not the kind's.
func (k Kind) hasOnlyMembers(dir string) bool {
	found := false
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		at := slices.IndexFunc(k.Members, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, name) // the patterns are well formed
			return matches
		})
		if at < 0 && name != "." {
			return fs.ErrInvalid
		}
		found = found || at == 0
		return err
	})
	return err == nil && found
}

func (k Kind) replaceable(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() && (!info.IsDir() || !k.hasOnlyMembers(path)):
		return nil, fmt.Errorf("%s is not a regular file; name another", path)
	case isMounted(path):
		return nil, fmt.Errorf("%s is a mount point, which cannot be replaced; mount its directory, or name another file", path)
	// rmdir makes the checks of sticky directories and immutable files that rename would, then fails for what it is.
	case errors.Is(unix.Rmdir(path), unix.EPERM):
		return nil, fmt.Errorf("%s is immutable, or another user's in a shared directory; name another file", path)
	case info.Size() == 0 && !info.IsDir():
		return info, nil
	}
	content := path
	if info.IsDir() {
		content = filepath.Join(path, k.Members[0])
	}
	file, _, err := mapped.OpenRegular(content)
	if err != nil {
		return nil, fmt.Errorf("%s exists and cannot be read; remove it, or name another file", path)
	}
	defer file.Close()
	if !k.Is(file) {
		return nil, fmt.Errorf("%s exists and is not %s; remove it, or name another file", path, k.Name)
	}
	return info, nil
}

func isMounted(path string) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat)
	return err == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
