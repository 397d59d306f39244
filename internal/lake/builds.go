package lake

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"riffle/internal/lake/objectstore"
)

const (
	buildsDirectory   = "builds"
	buildTimeLayout   = "20060102T150405Z"
	buildSuffixLength = 8

	// abandonedBuildAge is the age after which an unpublished build is assumed to be no longer running.
	abandonedBuildAge = 7 * 24 * time.Hour
)

// NewBuildName returns a unique name for a build that started at the given time.
func NewBuildName(started time.Time) string {
	return started.UTC().Format(buildTimeLayout) + "-" + strings.ToLower(rand.Text()[:buildSuffixLength])
}

// ParseBuildName parses the start time from a build name, and reports whether the name is valid.
func ParseBuildName(build string) (time.Time, bool) {
	timestamp, suffix, _ := strings.Cut(build, "-")
	started, err := time.Parse(buildTimeLayout, timestamp)
	return started, err == nil && len(suffix) == buildSuffixLength && strings.Trim(suffix, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// BuildDirectory returns the directory of a build, relative to its lake.
func BuildDirectory(build string) string { return path.Join(buildsDirectory, build) }

// DeleteBuild deletes a build, except for files that neither riffle nor its Spark job wrote.
func DeleteBuild(ctx context.Context, store objectstore.Store, build string) error {
	files, err := store.List(ctx, BuildDirectory(build))
	if err != nil {
		return err
	}
	return removeGeneratedFiles(ctx, store, files)
}

func removeGeneratedFiles(ctx context.Context, store objectstore.Store, files []objectstore.Object) error {
	generatedPattern := regexp.MustCompile(`^builds/[^/]+/(index|(graph|nodes|summary|input)/(.+/)?\.?(_SUCCESS|part-\d{5,}[-.\w]*\.(parquet|json))(\.crc)?)$`)
	return runParallel(ctx, len(files), func(ctx context.Context, i int) error {
		if !generatedPattern.MatchString(files[i].Name) {
			return nil
		}
		return store.Remove(ctx, files[i].Name)
	})
}

// PruneBuilds deletes what a lake no longer needs: converted input, the retired build, and builds other than the current and
// previous ones that started more than abandonedBuildAge before now.
func PruneBuilds(ctx context.Context, store objectstore.Store, now time.Time) error {
	files, err := store.List(ctx, buildsDirectory)
	m, manifestErr := ReadManifest(ctx, store)
	err = errors.Join(err, manifestErr)
	if err != nil {
		return err
	}
	return removeGeneratedFiles(ctx, store, slices.DeleteFunc(files, func(file objectstore.Object) bool {
		build, name, _ := strings.Cut(strings.TrimPrefix(file.Name, buildsDirectory+"/"), "/")
		if build == m.Build || build == m.PreviousBuild {
			return !strings.HasPrefix(name, InputDirectory+"/")
		}
		started, isBuild := ParseBuildName(build)
		return !isBuild || build != m.RetiredBuild && now.Sub(started) <= abandonedBuildAge
	}))
}
