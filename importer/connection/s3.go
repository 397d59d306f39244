package connection

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// NewS3Client returns a client configured from the URL's options, the AWS variables and the AWS files, in that order of
// precedence.
func (a *Address) NewS3Client() (*minio.Client, error) {
	return a.NewS3ClientWithOptions(func(string, *minio.Options) {})
}

// NewS3ClientWithOptions also calls adjust with the endpoint's host and the options before it creates the client.
func (a *Address) NewS3ClientWithOptions(adjust func(host string, options *minio.Options)) (*minio.Client, error) {
	profile := cmp.Or(a.QueryParameter("profile"), a.Getenv("AWS_PROFILE"), "default")
	file, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, cmp.Or(a.Getenv("AWS_CONFIG_FILE"), filepath.Join(a.lookupHomeDirectory(), ".aws", "config")))
	if err != nil {
		return nil, errors.New("the AWS configuration file cannot be read") // the original error quotes a line, which may contain a secret
	}
	lookupSetting := func(key string) string {
		return cmp.Or(file.Section("profile "+profile).Key(key).Value(), file.Section(profile).Key(key).Value())
	}
	endpoint, err := url.Parse(cmp.Or(a.QueryParameter("endpoint"), a.Getenv("AWS_ENDPOINT_URL_S3"), a.Getenv("AWS_ENDPOINT_URL"), lookupSetting("endpoint_url"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the S3 endpoint must be a URL that starts with https:// or http://")
	}
	awsCredentials, err := a.resolveS3Credentials(profile)
	if err != nil {
		return nil, err
	}
	region := cmp.Or(a.QueryParameter("region"), a.Getenv("AWS_REGION"), a.Getenv("AWS_DEFAULT_REGION"), lookupSetting("region"))
	options := &minio.Options{Creds: awsCredentials, Secure: endpoint.Scheme == "https", Region: region, MaxRetries: 4}
	adjust(endpoint.Host, options)
	return minio.New(endpoint.Host, options)
}

// resolveS3Credentials uses the instance metadata service only if the URL has credentials=instance.
func (a *Address) resolveS3Credentials(profile string) (*credentials.Credentials, error) {
	switch provider := a.QueryParameter("credentials"); {
	case a.password != "":
		return nil, errors.New("keys for S3 go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL")
	case provider == "instance":
		return credentials.NewIAM(""), nil
	case provider == "none":
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
	case provider != "":
		return nil, fmt.Errorf("the credentials option must be instance or none, got %q", provider)
	case a.Getenv("AWS_ACCESS_KEY_ID") != "" && a.QueryParameter("profile") == "":
		return credentials.NewStaticV4(a.Getenv("AWS_ACCESS_KEY_ID"), a.Getenv("AWS_SECRET_ACCESS_KEY"), a.Getenv("AWS_SESSION_TOKEN")), nil
	}
	awsCredentials := credentials.NewFileAWSCredentials(a.Getenv("AWS_SHARED_CREDENTIALS_FILE"), profile)
	if value, err := awsCredentials.GetWithContext(nil); err != nil || value.AccessKeyID == "" { // err may quote a line that contains a secret
		return nil, fmt.Errorf("no AWS credentials: AWS_ACCESS_KEY_ID is not set, and the profile %q gave none; "+
			"add ?credentials=instance to use this machine's role, or ?credentials=none for a public bucket", profile)
	}
	return awsCredentials, nil
}
