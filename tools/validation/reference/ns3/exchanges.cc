// Stations in one Wi-Fi cell exchange requests and replies with a wired server, as ../METHOD.md
// describes. One run prints the latency of each counted exchange in ms, one on a line.

#include <ns3/boolean.h>
#include <ns3/command-line.h>
#include <ns3/config.h>
#include <ns3/double.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/mobility-helper.h>
#include <ns3/neighbor-cache-helper.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/random-variable-stream.h>
#include <ns3/simulator.h>
#include <ns3/socket.h>
#include <ns3/ssid.h>
#include <ns3/string.h>
#include <ns3/tcp-socket-factory.h>
#include <ns3/traffic-control-helper.h>
#include <ns3/uinteger.h>
#include <ns3/yans-wifi-helper.h>

#include <deque>
#include <iostream>
#include <map>

using namespace ns3;

namespace {

const uint16_t PORT = 5000;
const uint32_t WARMUP = 3;
const double ASSOCIATED_S = 4;  // Twenty stations need several tries.
const double GIVE_UP_S = 300;

struct Settings {
    std::string standard = "ac";
    uint32_t widthMhz = 80;
    uint32_t streams = 2;
    uint32_t mcs = 9;
    uint32_t stations = 1;
    uint32_t requestBytes = 1000;
    uint32_t replyBytes = 4000;
    double thinkMs = 100;
    uint32_t samples = 100;
} settings;

uint32_t warmStations = 0;
uint32_t begun = 0;  // Counted exchanges only.
uint32_t ended = 0;

uint32_t Drain(Ptr<Socket> socket) {
    uint32_t bytes = 0;
    while (Ptr<Packet> packet = socket->Recv()) {
        bytes += packet->GetSize();
    }
    return bytes;
}

class Client {
  public:
    Client(Ptr<Node> node, Ipv4Address server)
        : socket(Socket::CreateSocket(node, TcpSocketFactory::GetTypeId())), server(server) {
        socket->SetRecvCallback(MakeCallback(&Client::Receive, this));
        socket->SetConnectCallback(MakeCallback(&Client::Think, this), {});
    }

    void Connect() { socket->Connect(InetSocketAddress(server, PORT)); }

  private:
    void Think(Ptr<Socket>) {
        Time pause = Seconds(think->GetValue(settings.thinkMs / 1e3, 0));
        Simulator::Schedule(pause, &Client::Ask, this);
    }

    void Ask() {
        counted = warmStations == settings.stations && begun < settings.samples;
        begun += counted;
        asked = Simulator::Now();
        received = 0;
        socket->Send(Create<Packet>(settings.requestBytes));
    }

    void Receive(Ptr<Socket>) {
        uint32_t bytes = Drain(socket);
        received += bytes;
        if (bytes == 0 || received < settings.replyBytes) {
            return;
        }
        if (++exchanges == WARMUP) {
            ++warmStations;
        }
        if (counted) {
            std::cout << (Simulator::Now() - asked).GetSeconds() * 1e3 << "\n";
            if (++ended == settings.samples) {
                Simulator::Stop();
            }
        }
        Think(socket);
    }

    Ptr<Socket> socket;
    Ipv4Address server;
    Ptr<ExponentialRandomVariable> think = CreateObject<ExponentialRandomVariable>();
    Time asked;
    uint32_t received = 0;
    uint32_t exchanges = 0;
    bool counted = false;
};

void Serve(Ptr<Socket> socket) {
    static std::map<Ptr<Socket>, uint32_t> received;
    received[socket] += Drain(socket);
    if (received[socket] == settings.requestBytes) {
        received[socket] = 0;
        socket->Send(Create<Packet>(settings.replyBytes));
    }
}

void Accept(Ptr<Socket> socket, const Address&) { socket->SetRecvCallback(MakeCallback(&Serve)); }

void SetDefaults() {
    Config::SetDefault("ns3::TcpL4Protocol::SocketType", StringValue("ns3::TcpCubic"));
    Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
    Config::SetDefault("ns3::TcpSocket::InitialCwnd", UintegerValue(10));
    Config::SetDefault("ns3::TcpSocket::TcpNoDelay", BooleanValue(true));
    Config::SetDefault("ns3::TcpSocket::DelAckTimeout", StringValue("40ms"));
    Config::SetDefault("ns3::TcpSocket::SndBufSize", UintegerValue(4 << 20));
    Config::SetDefault("ns3::TcpSocket::RcvBufSize", UintegerValue(4 << 20));
    Config::SetDefault("ns3::WifiMacQueue::MaxSize", StringValue("5000p"));
    Config::SetDefault("ns3::WifiMacQueue::MaxDelay", StringValue("30s"));
    Config::SetDefault("ns3::StaWifiMac::MaxMissedBeacons", UintegerValue(100000));
}

// The access point's device comes first.
NetDeviceContainer InstallCell(Ptr<Node> accessPoint, NodeContainer stations) {
    bool vht = settings.standard == "ac";
    YansWifiPhyHelper phy;
    phy.SetChannel(YansWifiChannelHelper::Default().Create());
    std::string width = std::to_string(settings.widthMhz);
    phy.Set("ChannelSettings", StringValue("{0, " + width + ", BAND_5GHZ, 0}"));
    phy.Set("Antennas", UintegerValue(settings.streams));
    phy.Set("MaxSupportedTxSpatialStreams", UintegerValue(settings.streams));
    phy.Set("MaxSupportedRxSpatialStreams", UintegerValue(settings.streams));

    WifiHelper wifi;
    wifi.SetStandard(vht ? WIFI_STANDARD_80211ac : WIFI_STANDARD_80211n);
    std::string mode = vht ? "VhtMcs" + std::to_string(settings.mcs)
                           : "HtMcs" + std::to_string(settings.mcs + 8 * (settings.streams - 1));
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager", "DataMode", StringValue(mode));

    Config::SetDefault("ns3::WifiMac::BE_MaxAmpduSize", UintegerValue(vht ? 1048575 : 65535));
    WifiMacHelper mac;
    mac.SetType("ns3::ApWifiMac", "Ssid", SsidValue(Ssid("cell")));
    NetDeviceContainer devices = wifi.Install(phy, mac, accessPoint);
    mac.SetType("ns3::StaWifiMac", "Ssid", SsidValue(Ssid("cell")));
    devices.Add(wifi.Install(phy, mac, stations));

    MobilityHelper places;
    places.SetPositionAllocator("ns3::UniformDiscPositionAllocator", "rho", DoubleValue(0.5));
    places.Install(accessPoint);
    places.Install(stations);
    return devices;
}

void RouteThrough(Ptr<Node> node, Ipv4Address gateway) {
    auto routing = Ipv4StaticRoutingHelper().GetStaticRouting(node->GetObject<Ipv4>());
    routing->SetDefaultRoute(gateway, 1);
}

void FillArpCaches() { NeighborCacheHelper().PopulateNeighborCache(); }

}  // namespace

int main(int argc, char** argv) {
    CommandLine line;
    line.AddValue("standard", "n or ac", settings.standard);
    line.AddValue("width_mhz", "The channel's width", settings.widthMhz);
    line.AddValue("streams", "Spatial streams", settings.streams);
    line.AddValue("mcs", "Of each stream", settings.mcs);
    line.AddValue("stations", "Stations in the cell", settings.stations);
    line.AddValue("request_bytes", "TCP payload", settings.requestBytes);
    line.AddValue("reply_bytes", "TCP payload", settings.replyBytes);
    line.AddValue("think_mean_ms", "The mean pause after a reply", settings.thinkMs);
    line.AddValue("samples", "Exchanges to count", settings.samples);
    line.Parse(argc, argv);
    SetDefaults();

    Ptr<Node> server = CreateObject<Node>();
    Ptr<Node> accessPoint = CreateObject<Node>();
    NodeContainer stations(settings.stations);
    NetDeviceContainer cell = InstallCell(accessPoint, stations);
    PointToPointHelper ethernet;
    ethernet.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
    ethernet.SetChannelAttribute("Delay", StringValue("2ms"));
    ethernet.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue("5000p"));
    NetDeviceContainer wire = ethernet.Install(server, accessPoint);

    InternetStackHelper().InstallAll();
    Ipv4InterfaceContainer wired = Ipv4AddressHelper("10.0.0.0", "255.255.0.0").Assign(wire);
    Ipv4InterfaceContainer wireless = Ipv4AddressHelper("10.1.0.0", "255.255.0.0").Assign(cell);
    TrafficControlHelper().Uninstall(wire);
    TrafficControlHelper().Uninstall(cell);
    RouteThrough(server, wired.GetAddress(1));
    // Association empties a station's cache, so the caches are filled after it.
    Simulator::Schedule(Seconds(ASSOCIATED_S), &FillArpCaches);

    Ptr<Socket> listener = Socket::CreateSocket(server, TcpSocketFactory::GetTypeId());
    listener->Bind(InetSocketAddress(Ipv4Address::GetAny(), PORT));
    listener->Listen();
    listener->SetAcceptCallback({}, MakeCallback(&Accept));
    std::deque<Client> clients;
    for (uint32_t index = 0; index < settings.stations; ++index) {
        RouteThrough(stations.Get(index), wireless.GetAddress(0));
        clients.emplace_back(stations.Get(index), wired.GetAddress(0));
        Time start = Seconds(ASSOCIATED_S) + MilliSeconds(10 * (index + 1));
        Simulator::Schedule(start, &Client::Connect, &clients.back());
    }

    Simulator::Stop(Seconds(GIVE_UP_S));
    Simulator::Run();
    Simulator::Destroy();
    return ended == settings.samples ? 0 : 1;
}
