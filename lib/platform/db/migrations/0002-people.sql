create table users (
  id text primary key,
  name text not null,
  email text not null unique,
  email_verified boolean not null default false,
  image text,
  role text,
  scopes text not null default '[]',
  groups text not null default '[]',
  disabled_at timestamptz(3),
  signed_in_at timestamptz(3),
  created_at timestamptz(3) not null default now(),
  updated_at timestamptz(3) not null default now()
);

create table sessions (
  id text primary key,
  token text not null unique,
  user_id text not null references users on delete cascade,
  expires_at timestamptz(3) not null,
  ip_address text,
  user_agent text,
  method text not null,
  created_at timestamptz(3) not null default now(),
  updated_at timestamptz(3) not null default now()
);
create index sessions_user on sessions (user_id);

create table accounts (
  user_id text not null references users on delete cascade,
  provider_id text not null,
  account_id text not null,
  password text,
  primary key (user_id, provider_id),
  unique (provider_id, account_id)
);

create table account_links (
  hash text primary key,
  purpose text not null,
  user_id text references users on delete cascade,
  expires_at timestamptz(3) not null
);

create table failed_attempts (
  account text not null,
  address text not null,
  at timestamptz(3) not null
);
create index failed_attempts_account on failed_attempts (account);
create index failed_attempts_address on failed_attempts (address);

create table tokens (
  id text primary key,
  name text not null,
  hash text not null unique,
  hint text not null,
  role text,
  scopes text not null,
  owner_id text references users,
  created_by text not null,
  created_at timestamptz(3) not null default now(),
  expires_at timestamptz(3) not null,
  revoked_at timestamptz(3),
  last_used_at timestamptz(3)
);

create table grants (
  id text primary key,
  holder_kind text not null,
  holder text not null,
  pattern text not null,
  role text not null,
  unique (holder_kind, holder, pattern)
);
