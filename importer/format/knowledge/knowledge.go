// Package knowledge reads Knowledge Repo posts, and links them to their authors and to the tables that their SQL reads.
package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"riffle/importer"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const formatName = "knowledge"

// Format reads all the posts under one path as one source.
var Format = importer.Format{
	Name:         formatName,
	Recognize:    func(f *importer.File) bool { return isAttachment(f) || isPost(f.Head()) },
	ShouldIgnore: isOriginalOfPost,
	GroupFiles:   importer.GroupByRoot,
	Read:         readBatch,
}

var frontMatterKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\n|"|\\n)(title|authors|tldr|created_at)[ \t]*:`)
})

// isPost also requires tldr or created_at, since any blog's front matter has a title and authors.
func isPost(head []byte) bool {
	if isNotebook(head) {
		_, head, _ = bytes.Cut(head, []byte(`"---`))
	} else if header, _, _ := cutFrontMatter(string(head[:min(len(head), 16<<10)])); header != "" {
		head = []byte(header)
	} else {
		return false
	}
	hasKey := map[string]bool{}
	for _, match := range frontMatterKeyPattern().FindAllSubmatch(head, -1) {
		hasKey[string(match[1])] = true
	}
	return hasKey["title"] && hasKey["authors"] && (hasKey["tldr"] || hasKey["created_at"])
}

// findPackageDirectory returns the .kp directory if path is in its src or orig_src subdirectory, and "" otherwise.
func findPackageDirectory(path string) string {
	directory := filepath.Dir(path)
	if name := filepath.Base(directory); (name == "src" || name == "orig_src") && filepath.Ext(filepath.Dir(directory)) == ".kp" {
		return filepath.Dir(directory)
	}
	return ""
}

func isSQLFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".sql" || extension == ".hql"
}

func isAttachment(f *importer.File) bool {
	return isSQLFile(f.Name()) && !f.IsExplicit() && findPackageDirectory(f.AbsPath) != ""
}

// isOriginalOfPost reports whether path is the original that a post was generated from, which would duplicate the post.
func isOriginalOfPost(path string) bool { return findPackageDirectory(path) != "" && !isSQLFile(path) }

func readBatch(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	info := model.SourceInfo{Name: env.ResolveSourceName("", formatName+":"+batch[0].RootPath), Path: batch[0].RootPath}
	scope, err := sqlimport.NewScope(env, info.Name)
	if err != nil {
		return nil, err
	}
	attachments := map[string][]*importer.File{}
	for _, f := range batch {
		f.DropHead()
		if isAttachment(f) {
			attachments[findPackageDirectory(f.AbsPath)] = append(attachments[findPackageDirectory(f.AbsPath)], f)
		}
	}
	var b model.Builder
	usedIDs := map[model.ID]bool{}
	for _, f := range batch {
		if isAttachment(f) {
			continue
		}
		p, err := readPost(f, attachments[f.Directory()])
		err = cmp.Or(ctx.Err(), err)
		if err != nil {
			return nil, err
		}
		if usedIDs[p.ID] {
			p.ID += model.ID("@" + filepath.ToSlash(strings.TrimPrefix(f.AbsPath, f.RootPath)))
		}
		usedIDs[p.ID] = true
		p.addRecords(&b, scope)
	}
	return importer.FinalizeSource(info, &b)
}
